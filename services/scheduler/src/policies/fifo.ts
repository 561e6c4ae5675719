import { Queue } from '@cloudtick/kernel';
import * as z from 'zod';
import { defineScheduler } from '../policy.ts';
import type { Request } from '../records.ts';

export const fifo = defineScheduler({
  name: 'fifo',
  description: 'Strictly in order of arrival: a task that does not fit holds up all that came after it.',
  params: z.strictObject({}),
  create(_params, { cluster, state }) {
    const queue = new Queue<Request>(state);
    return {
      enqueue: (request) => queue.push(request),
      schedule() {
        while (queue.size > 0 && cluster.tryStart(queue.first)) queue.shift();
      },
    };
  },
});
