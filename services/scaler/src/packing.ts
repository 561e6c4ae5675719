import {
  add,
  FitIndex,
  fits,
  type Resources,
  type Room,
  readResources,
  resources,
  subtract,
} from '@cloudtick/capacity';
import type { NodeView } from '@cloudtick/protocol/pools';
import { LIMITS } from '@cloudtick/scenario';

/** What a cluster autoscaler finds by trying the work out on the nodes. */
export interface Packing {
  /** How many waiting requests fit on no VM, running or starting. */
  unschedulable: number;
  /** The VMs to add for them, by target. */
  additions: Map<number, number>;
  /** VMs that could all go together, because what is on them fits on the rest. */
  unneeded: { id: number; target: number }[];
}

interface Pool {
  target: number;
  shape: Resources;
  size: number;
  min: number;
  max: number;
}

interface Node extends Room {
  pool: Pool;
  pods: Resources[];
  /** Whether it holds work that may not be moved, or is about to. */
  isPinned: boolean;
}

export function packCluster(
  { pools: shapes, vms, pods }: NodeView,
  rules: { utilisationThreshold: number; evictTasks: boolean },
): Packing {
  const pools = Array.from(shapes.target.subarray(0, shapes.count), (target, row): Pool => {
    return { target, shape: rowOf(shapes, row), size: 0, min: shapes.min[row], max: shapes.max[row] };
  });
  const nodes = Array.from(vms.target.subarray(0, vms.count), (target, id): Node => {
    const pool = pools.find((each) => each.target === target) as Pool;
    pool.size++;
    return { id, free: { ...pool.shape }, pool, pods: [], isPinned: vms.isReady[id] === 0 };
  });
  const waiting: Resources[] = [];
  for (let row = 0; row < pods.count; row++) {
    const pod = rowOf(pods, row);
    if (pods.vm[row] < 0) waiting.push(pod);
    else {
      const node = nodes[pods.vm[row]];
      subtract(node.free, pod);
      node.pods.push(pod);
      node.isPinned ||= pods.isReplica[row] === 0 && !rules.evictTasks;
    }
  }
  const index = new FitIndex<Node>();
  for (const node of nodes) index.open(node);
  const unschedulable = waiting.filter((pod) => {
    const node = put(pod, index);
    if (node) node.isPinned = true;
    return !node;
  });
  const unneeded = findUnneeded(nodes, index, rules.utilisationThreshold);
  return {
    unschedulable: unschedulable.length,
    additions: expand(pools, unschedulable),
    unneeded: unneeded.map(({ id, pool }) => ({ id: vms.id[id], target: pool.target })),
  };
}

/** The one pool that leaves the least CPU and memory unused when it takes what it can. The next scan sees the rest. */
function expand(pools: Pool[], waiting: Resources[]): Map<number, number> {
  const options = pools
    .map((pool) => ({ target: pool.target, ...firstFitDecreasing(pool, waiting) }))
    .filter(({ vms }) => vms > 0)
    .sort((a, b) => a.waste - b.waste);
  return new Map(options.slice(0, 1).map(({ target, vms }) => [target, vms]));
}

function firstFitDecreasing({ shape, size, max }: Pool, waiting: Resources[]): { vms: number; waste: number } {
  const weight = (pod: Resources) => pod.cpuMillis / shape.cpuMillis + pod.memoryMib / shape.memoryMib;
  const index = new FitIndex<Room>();
  let vms = 0;
  let used = 0;
  for (const pod of waiting.filter((each) => fits(each, shape)).sort((a, b) => weight(b) - weight(a))) {
    if (!index.find(pod) && size + vms < max) index.open({ id: vms++, free: { ...shape } });
    if (put(pod, index)) used += weight(pod);
  }
  return { vms, waste: 2 - used / vms };
}

/** Tries the emptiest first. A VM that would take others' work stays. */
function findUnneeded(nodes: Node[], index: FitIndex<Node>, threshold: number): Node[] {
  const candidates = nodes
    .filter((node) => !node.isPinned && utilisationOf(node) < threshold)
    .sort((a, b) => utilisationOf(a) - utilisationOf(b) || b.id - a.id);
  const removable = new Map(nodes.map(({ pool }) => [pool, pool.size - pool.min]));
  return candidates.filter((node) => {
    const left = removable.get(node.pool) ?? 0;
    if (node.isPinned || left <= 0) return false;
    index.close(node);
    const homes = node.pods.map((pod) => put(pod, index));
    const canGo = homes.every((home) => home);
    for (const [row, home] of homes.entries()) {
      if (!home) continue;
      if (canGo) home.isPinned = true;
      else add(home.free, node.pods[row]);
      index.update(home);
    }
    if (canGo) removable.set(node.pool, left - 1);
    else index.open(node);
    return canGo;
  });
}

function utilisationOf({ free, pool: { shape } }: Node): number {
  if (shape.gpuMillis > 0) return 1 - free.gpuMillis / shape.gpuMillis;
  const memory = shape.memoryMib < LIMITS.amount ? 1 - free.memoryMib / shape.memoryMib : 0;
  return Math.max(1 - free.cpuMillis / shape.cpuMillis, memory);
}

function put<Place extends Room>(pod: Resources, index: FitIndex<Place>): Place | undefined {
  const place = index.find(pod);
  if (!place) return undefined;
  subtract(place.free, pod);
  index.update(place);
  return place;
}

function rowOf(table: NodeView['pods'] | NodeView['pools'], row: number): Resources {
  const amounts = resources();
  readResources(table, row, amounts);
  return amounts;
}
