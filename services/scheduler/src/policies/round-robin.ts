import { nextFit } from '../placements/next-fit.ts';
import { defineScheduler } from '../policy.ts';
import { fifo } from './fifo.ts';

export const roundRobin = defineScheduler({
  ...fifo,
  name: 'round-robin',
  description: 'In order of arrival, to each node in turn. A node with no room loses its turn.',
  placement: nextFit,
});
