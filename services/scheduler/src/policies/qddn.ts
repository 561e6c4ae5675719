import type { Peers } from '../matching/board.ts';
import { qosMatching, qosParams } from '../matching/qos-matching.ts';
import { defineScheduler } from '../policy.ts';

export const qddn = defineScheduler({
  name: 'qddn',
  description: 'Each task to the node whose QoS is nearest to its needs, however busy that is.',
  params: qosParams,
  usesQos: true,
  create: (params, context) =>
    qosMatching(params, context, (request, candidates, board) => {
      const nearest = board.nearest(request, candidates) as Peers;
      return board.idle(request, nearest) ?? board.leastLoaded(nearest);
    }),
});
