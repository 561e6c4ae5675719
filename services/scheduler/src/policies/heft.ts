import { earliestFinish, earliestFinishParams } from '../matching/earliest-finish.ts';
import { defineScheduler } from '../policy.ts';

export const heft = defineScheduler({
  name: 'heft',
  description: 'The ready task with the longest chain of work ahead goes next, to the node where it finishes soonest.',
  params: earliestFinishParams,
  // The upward rank. A task that nothing depends on is a chain by itself.
  create: (params, context) => earliestFinish(params, context, ({ tags, estimateMs }) => -(tags.pathMs || estimateMs)),
});
