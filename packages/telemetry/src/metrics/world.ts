import type { RunProgress, TargetProgress } from '@cloudtick/protocol/control';
import { Gauge, type Registry } from 'prom-client';

/** A run is labelled with the first free slot and not its id, so that series do not pile up as runs come and go. */
const SLOTS = 8;
const TARGETS_PER_RUN = 16;
const LONGEST_LABEL = 64;

export interface ShownRun {
  name: string;
  progress?: RunProgress;
}

const OF_RUNS: [name: string, help: string, read: (progress: RunProgress) => number][] = [
  ['time_seconds', 'Simulated time.', ({ simulatedMs }) => simulatedMs / 1000],
  ['queue_tasks', 'Tasks that wait to be scheduled.', ({ jobsWaiting }) => jobsWaiting],
  ['jobs_ended', 'Jobs that have ended.', ({ jobsEnded }) => jobsEnded],
  ['cost', 'What hosts and VMs have cost so far.', ({ cost }) => cost],
];

const OF_TARGETS: [name: string, help: string, read: (target: TargetProgress) => number][] = [
  ['demand', 'Demand, in requests per second or cores.', ({ demand }) => demand],
  ['replicas', 'Replicas, ready or not.', ({ replicas }) => replicas],
  ['ready_replicas', 'Ready replicas.', ({ ready }) => ready],
  ['backlog_requests', 'Requests that wait to be served.', ({ backlog }) => backlog],
];

/** The simulated world of the first few runs, read when it is scraped. */
export class WorldMetrics {
  private readonly slots = new Array<ShownRun | undefined>(SLOTS).fill(undefined);

  constructor(registers: Registry[]) {
    const { slots } = this;
    const gauge = (
      name: string,
      help: string,
      labels: string[],
      fill: (set: Setter, run: Required<ShownRun>) => void,
    ) =>
      new Gauge({
        name: `cloudtick_sim_${name}`,
        help,
        labelNames: ['slot', ...labels],
        registers,
        collect() {
          this.reset();
          for (const [slot, run] of slots.entries()) {
            if (run?.progress) fill((value, more) => this.set({ slot, ...more }, value), run as Required<ShownRun>);
          }
        },
      });
    gauge('run_info', 'The run in each slot.', ['name'], (set, { name }) =>
      set(1, { name: name.slice(0, LONGEST_LABEL) }),
    );
    for (const [name, help, read] of OF_RUNS) gauge(name, help, [], (set, { progress }) => set(read(progress)));
    for (const [name, help, read] of OF_TARGETS) {
      gauge(name, help, ['target'], (set, { progress }) => {
        for (const target of progress.targets.slice(0, TARGETS_PER_RUN)) {
          set(read(target), { target: target.name.slice(0, LONGEST_LABEL) });
        }
      });
    }
  }

  /** Shows the run, if a slot is free, until the returned function is called. */
  show(run: ShownRun): () => void {
    const slot = this.slots.indexOf(undefined);
    if (slot >= 0) this.slots[slot] = run;
    return () => {
      if (slot >= 0) this.slots[slot] = undefined;
    };
  }
}

type Setter = (value: number, labels?: Record<string, string>) => void;
