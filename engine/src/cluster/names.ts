import type { ServiceName } from '@cloudtick/protocol';

export const subjects = {
  submit: 'cloudtick.submit',
  spawn: (service: ServiceName) => `cloudtick.spawn.${service}`,
  events: (run: string) => `cloudtick.run.${run}.events`,
  /** Tells every process to drop the run's actors. */
  close: (run: string) => `cloudtick.run.${run}.close`,
};

export const objects = {
  setup: (run: string) => `${run}/setup`,
  workloads: (run: string) => `${run}/workloads`,
  outcome: (run: string) => `${run}/outcome`,
};
