import type { Observation, Stepped } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import type { PreparedRun } from './prepare/prepare.ts';

export interface TargetProgress {
  name: string;
  /** The mean since `targets` was last read. */
  demand: number;
  /** Of the demand: `rps` or `cores`. */
  unit: string;
  replicas: number;
  ready: number;
  backlog: number;
}

export interface Progress {
  simulatedMs: number;
  jobsEnded: number;
  jobsWaiting: number;
  /** Of hosts and VMs, so far. */
  cost: number;
  /** From 0 to 1. It is unknown while a trace is still being read. */
  share?: number | undefined;
  /** Worked out when it is read, which must be before the run goes on. */
  readonly targets: TargetProgress[];
}

/** When the run's last input ends; 0 if that is not known. */
export function lastInputMs({ setup, jobs }: PreparedRun): number {
  const { scenario, targets } = setup.spec;
  const lastArrivals = (jobs.workloads ?? []).map(({ tasks }) => tasks.submitMs[tasks.count - 1] ?? 0);
  const demandEnds = scenario.services.map((_, target) => targets[target].endMs);
  return scenario.duration ?? Math.max(0, ...demandEnds, ...lastArrivals);
}

/** Turns the coordinator's position into progress towards `endMs`. */
export function progressMeter(spec: RunSpec, endMs: number): (stepped: Stepped) => Progress {
  const readTargets = targetReader(spec);
  return ({ nowMs, jobsEnded, observations }) => ({
    simulatedMs: nowMs,
    jobsEnded,
    jobsWaiting: observations.reduce((sum, { jobsWaiting = 0 }) => sum + jobsWaiting, 0),
    cost: observations.reduce((sum, { cost = 0 }) => sum + cost, 0),
    share: endMs > 0 ? Math.min(1, nowMs / endMs) : undefined,
    get targets() {
      return readTargets(observations);
    },
  });
}

function targetReader(spec: RunSpec): (observations: Observation[]) => TargetProgress[] {
  const lastReads = spec.targets.map(() => ({ nowMs: 0, total: 0, demand: 0 }));
  return (observations) =>
    observations.flatMap(({ nowMs, targets }) =>
      Array.from(targets.target.subarray(0, targets.count), (target, row) => {
        const last = lastReads[target];
        const total = targets.demandTotal[row];
        if (nowMs > last.nowMs)
          lastReads[target] = { nowMs, total, demand: (total - last.total) / (nowMs - last.nowMs) };
        return {
          name: spec.targets[target].name,
          demand: lastReads[target].demand,
          unit: spec.targets[target].unit,
          replicas: targets.replicas[row],
          ready: targets.ready[row],
          backlog: targets.backlog[row],
        };
      }),
    );
}
