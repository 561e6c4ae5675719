import * as z from 'zod';
import { defineScheduler } from '../policy.ts';
import { RankedQueue } from '../queues/ranked-queue.ts';

export const sjf = defineScheduler({
  name: 'sjf',
  description: 'Shortest job first, by estimate. The shortest task holds up the rest until it fits.',
  params: z.strictObject({}),
  create(_params, { cluster, state }) {
    const queue = new RankedQueue(state);
    return {
      enqueue: (request) => queue.push(request, request.estimateMs),
      schedule() {
        while (queue.size > 0 && cluster.tryStart(queue.first)) queue.shift();
      },
    };
  },
});
