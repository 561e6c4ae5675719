import type { Stepped } from '@cloudtick/protocol';
import type { PreparedRun } from './prepare/prepare.ts';

export interface Progress {
  simulatedMs: number;
  jobsEnded: number;
  /** From 0 to 1. It is unknown while a trace is still being read. */
  share: number | undefined;
}

/** Turns the coordinator's position into progress, by where the last input ends. */
export function progressMeter({ setup, jobs }: PreparedRun): (stepped: Stepped) => Progress {
  const { scenario, targets } = setup.spec;
  const lastArrivals = (jobs.workloads ?? []).map(({ tasks }) => tasks.submitMs[tasks.count - 1] ?? 0);
  const endMs = scenario.duration ?? Math.max(0, ...targets.map((target) => target.endMs), ...lastArrivals);
  return ({ nowMs, jobsEnded }) => ({
    simulatedMs: nowMs,
    jobsEnded,
    share: endMs > 0 ? Math.min(1, nowMs / endMs) : undefined,
  });
}
