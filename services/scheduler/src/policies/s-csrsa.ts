import { expectedMs } from '../books/expected-ends.ts';
import type { Board, Peers } from '../matching/board.ts';
import { qosMatching, qosParams } from '../matching/qos-matching.ts';
import { defineScheduler } from '../policy.ts';
import type { Node, Request } from '../records.ts';

export const sCsrsa = defineScheduler({
  name: 's-csrsa',
  description:
    'Tasks by falling QoS need, each to a node that satisfies it best: an idle one, or so as to balance load.',
  params: qosParams,
  usesQos: true,
  create: (params, context) => qosMatching(params, context, choose),
});

/** Steps 8 to 12 of the paper. */
function choose(request: Request, candidates: Peers[], board: Board): Node {
  const best = mostSatisfying(request, candidates, board);
  const idle = board.nearest(request, best, true);
  if (idle) return board.idle(request, idle) as Node;

  let lightest = board.leastLoaded(best[0]);
  let heaviestMs = 0;
  for (const peers of best) {
    const node = board.leastLoaded(peers);
    if (board.loadMs(node) < board.loadMs(lightest)) lightest = node;
    heaviestMs = Math.max(heaviestMs, peers.byLoad.lastKey);
  }
  const isUneven = heaviestMs - board.loadMs(lightest) > expectedMs(request, lightest.speed);
  return isUneven ? lightest : board.leastLoaded(board.nearest(request, best) as Peers);
}

function mostSatisfying(request: Request, candidates: Peers[], board: Board): Peers[] {
  let best: Peers[] = [];
  let most = -Infinity;
  for (const peers of candidates) {
    const satisfaction = board.satisfaction(request, peers);
    if (satisfaction > most) best = [peers];
    else if (satisfaction === most) best.push(peers);
    most = Math.max(most, satisfaction);
  }
  return best;
}
