import { add, dominantShare, fits, type Resources, resources, SortedIds, subtract } from '@cloudtick/capacity';
import { Queue } from '@cloudtick/kernel';
import * as z from 'zod';
import { defineScheduler } from '../policy.ts';
import type { Request } from '../records.ts';

interface Account {
  used: Resources;
  /** Its dominant share, and its key among those that wait. */
  share: number;
}

export const drf = defineScheduler({
  name: 'drf',
  description: 'Dominant resource fairness: the user whose largest share of any resource is smallest goes next.',
  params: z.strictObject({
    by: z.enum(['user', 'jobType', 'priority']).default('user').describe('What shares the cluster fairly.'),
  }),
  create({ by }, { cluster, state }) {
    const accounts = state.keep('accounts', () => new Map<number, Account>());
    /** What the shares are shares of. */
    const capacity = state.keep('capacity', resources);
    const waiting = new SortedIds(state.part('waiting'));
    const queues = new Map([...accounts.keys()].map((owner) => [owner, new Queue<Request>(state.part(owner))]));
    const queueOf = (owner: number) => queues.get(owner) as Queue<Request>;
    const { totals } = cluster;

    function rerank(owner: number, account: Account): void {
      const waits = queueOf(owner).size > 0;
      if (waits) waiting.delete(account.share, owner);
      account.share = dominantShare(account.used, capacity);
      if (waits) waiting.add(account.share, owner);
    }

    function charge(request: Request, change: typeof add): void {
      const owner = request.tags[by];
      const account = accounts.get(owner) as Account;
      change(account.used, request);
      rerank(owner, account);
    }

    function followCapacity(): void {
      if (fits(capacity, totals.capacity) && fits(totals.capacity, capacity)) return;
      Object.assign(capacity, totals.capacity);
      for (const [owner, account] of accounts) rerank(owner, account);
    }

    return {
      enqueue(request) {
        const owner = request.tags[by];
        if (!accounts.has(owner)) {
          accounts.set(owner, { used: resources(), share: 0 });
          queues.set(owner, new Queue(state.part(owner)));
        }
        if (queueOf(owner).size === 0) waiting.add((accounts.get(owner) as Account).share, owner);
        queueOf(owner).push(request);
      },
      schedule() {
        followCapacity();
        while (!waiting.isEmpty) {
          const owner = waiting.first;
          const queue = queueOf(owner);
          if (!cluster.tryStart(queue.first)) return;
          if (queue.size === 1) waiting.delete((accounts.get(owner) as Account).share, owner);
          charge(queue.shift(), add);
        }
      },
      ended: (request) => charge(request, subtract),
    };
  },
});
