import { earliestFinish, earliestFinishParams } from '../matching/earliest-finish.ts';
import { defineScheduler } from '../policy.ts';

export const minMin = defineScheduler({
  name: 'min-min',
  description: 'The task that can finish soonest goes next, to the node where it does, even if it must wait there.',
  params: earliestFinishParams,
  // Nodes differ by one factor of speed, so the shortest task is the one that finishes first on each of them.
  create: (params, context) => earliestFinish(params, context, ({ estimateMs }) => estimateMs),
});
