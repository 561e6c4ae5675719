import { fits, type Resources } from '@cloudtick/capacity';
import { NodeRole, type Nodes, type Requests, writeTags } from '@cloudtick/protocol';
import type { ClusterAnswer, ClusterCall } from '@cloudtick/protocol/plugin';
import type { Node, Request, SchedulingContext, SchedulingPolicy } from '@cloudtick/scheduler';
import type { Instance } from './instance.ts';

const NOWHERE = -1;
const DONE: ClusterAnswer = { started: false, node: NOWHERE, noRoom: false };

/** The queue is in Python. Placement stays here, so a Python policy works with every placement and its index. */
export function pythonScheduler(
  call: Instance,
  { cluster, requests, state, spec }: SchedulingContext,
): SchedulingPolicy {
  const news = state.keep('news', () => ({ ended: [] as number[], submitted: [] as Request[] }));

  function start(request: Request, nodeId: number): boolean {
    if (nodeId === NOWHERE) return cluster.tryStart(request);
    const node = cluster.nodes[nodeId];
    if (node?.role !== NodeRole.WORKER || !fits(request, node.free)) return false;
    if (!cluster.permits(request) || !cluster.allows(request, node)) return false;
    cluster.start(request, node);
    return true;
  }

  function perform({ request: id, action }: ClusterCall): ClusterAnswer {
    const request = requests[id];
    if (action?.$case === 'startOn') {
      const started = start(request, action.value);
      // Pools and reservations turn a task away for more than its size.
      const noRoom = !started && !spec.scenario.scheduler.pools && cluster.permits(request);
      return { started, node: request.node?.id ?? NOWHERE, noRoom };
    }
    if (action?.$case === 'listNodes') {
      const workers = cluster.nodes.filter(({ role }) => role === NodeRole.WORKER);
      return { ...DONE, capacity: nodeTable(workers, 'capacity'), free: nodeTable(workers, 'free') };
    }
    if (action?.$case === 'stop') cluster.stop(request);
    else if (action?.$case === 'reject') cluster.reject(request);
    else if (action?.$case === 'wakeAtMs') cluster.wakeAt(action.value);
    return DONE;
  }

  return {
    enqueue: (request) => void news.submitted.push(request),
    ended: ({ id }) => void news.ended.push(id),
    schedule(nowMs) {
      const ended = { count: news.ended.length, id: Int32Array.from(news.ended.splice(0)) };
      let reply = call({
        $case: 'schedule',
        value: { nowMs, ended, submitted: requestTable(news.submitted.splice(0)) },
      });
      while (reply?.$case === 'cluster') reply = call({ $case: 'answer', value: perform(reply.value) });
    },
  };
}

function integers<Row>(rows: Row[], key: keyof Row): Int32Array {
  return Int32Array.from(rows, (row) => row[key] as number);
}

function resourceColumns(rows: Resources[]) {
  return {
    count: rows.length,
    cpuMillis: integers(rows, 'cpuMillis'),
    memoryMib: integers(rows, 'memoryMib'),
    gpuMillis: integers(rows, 'gpuMillis'),
    diskMib: integers(rows, 'diskMib'),
  };
}

function requestTable(rows: Request[]): Requests {
  const table = {
    ...resourceColumns(rows),
    id: integers(rows, 'id'),
    kind: integers(rows, 'kind'),
    submitMs: Float64Array.from(rows, ({ submitMs }) => submitMs),
    estimateMs: Float64Array.from(rows, ({ estimateMs }) => estimateMs),
    qos: [],
  };
  for (const [row, { tags }] of rows.entries()) writeTags(tags, table, row, rows.length);
  return table;
}

function nodeTable(nodes: Node[], amounts: 'capacity' | 'free'): Nodes {
  return {
    ...resourceColumns(nodes.map((node) => node[amounts])),
    id: integers(nodes, 'id'),
    role: integers(nodes, 'role'),
    group: integers(nodes, 'group'),
    speed: Float64Array.from(nodes, ({ speed }) => speed),
  };
}
