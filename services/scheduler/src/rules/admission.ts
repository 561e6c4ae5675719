import { Queue, type State } from '@cloudtick/kernel';
import type { SchedulerRules } from '@cloudtick/scenario';
import { Backlog } from '../books/backlog.ts';
import type { Cluster } from '../cluster.ts';
import type { SchedulingPolicy } from '../policy.ts';
import type { Request } from '../records.ts';

/** Turns new tasks away while the queue is at a limit. Tasks that start at once do not count against it. */
export function withAdmission(
  policy: SchedulingPolicy,
  { maxWaiting = Infinity, maxBacklog, exemptPriority = 0 }: NonNullable<SchedulerRules['admission']>,
  cluster: Cluster,
  state: State,
): SchedulingPolicy {
  const arrivals = new Queue<Request>(state.part('arrivals'));
  const backlog = cluster.watch(new Backlog(state.part('backlog')));
  const { capacity } = cluster.totals;
  const hasRoom = () =>
    backlog.tasks.size < maxWaiting && (maxBacklog === undefined || backlog.work <= maxBacklog * capacity.cpuMillis);
  // A retry was admitted once already.
  const isExempt = ({ tags }: Request) => tags.isRetry || tags.priority <= exemptPriority;
  const admit = (request: Request) => {
    backlog.add(request);
    policy.enqueue(request);
  };
  return {
    enqueue: (request) => (isExempt(request) ? admit(request) : arrivals.push(request)),
    schedule(nowMs) {
      do {
        while (arrivals.size > 0 && hasRoom()) admit(arrivals.shift());
        policy.schedule(nowMs);
      } while (arrivals.size > 0 && hasRoom());
      while (arrivals.size > 0) cluster.reject(arrivals.shift());
    },
    ended: (request) => policy.ended?.(request),
  };
}
