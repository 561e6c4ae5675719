import { type Address, SERVICES } from '@cloudtick/protocol';

/** What `serve` can be: the service of an actor, or a worker that does whole runs of sweeps. */
export const COMPONENTS = [...SERVICES, 'worker'] as const;
export type Component = (typeof COMPONENTS)[number];

export const subjects = {
  /** A queue group: one of the component's processes answers with an Offer. */
  offer: (component: Component) => `cloudtick.offer.${component}`,
  spawn: (process: string) => `cloudtick.spawn.${process}`,
  /** Points a coordinator to a new run, which it would otherwise find on its next patrol. */
  adopt: (process: string) => `cloudtick.adopt.${process}`,
  /** Says that the record is worth reading again. */
  changed: (id: string) => `cloudtick.changed.${id}`,
  progress: (run: string) => `cloudtick.progress.${run}`,
};

/** Every name starts with its run or sweep. What is under `working` goes as soon as that has ended. */
export const objects = {
  working: (id: string) => `${id}.working`,
  setup: (run: string) => `${run}.working.setup`,
  submission: (run: string) => `${run}.working.submission`,
  workload: (run: string, shard: number, part: number) => `${run}.working.workload.${shard}.${part}`,
  checkpoint: (run: string, checkpoint: string) => `${run}.working.checkpoint.${checkpoint}`,
  snapshot: (run: string, checkpoint: string, address: Address) => `${objects.checkpoint(run, checkpoint)}.${address}`,
  description: (run: string) => `${run}.description`,
  outcome: (run: string, epoch: number) => `${run}.outcome.${epoch}`,
  plan: (sweep: string) => `${sweep}.working.plan`,
  input: (sweep: string, file: number, part: number) => `${sweep}.working.input.${file}.${part}`,
};
