import {
  couldHold,
  fits,
  type Resources,
  readResources,
  resources,
  type Shape,
  workerShapes,
} from '@cloudtick/capacity';
import { drawAt, streamKey, suggest, weightedChoice } from '@cloudtick/kernel';
import { type Datacenter, hasMachines, LIMITS, type Target } from '@cloudtick/scenario';
import { batchesOf, type Workload } from '@cloudtick/workload';
import type { PreparedJobs } from './jobs.ts';
import { capacityWeights } from './placement-weights.ts';
import type { Preparation } from './preparation.ts';
import { connectedGroups, splitWorkload } from './split-workload.ts';

/**
 * Gives each service and each connected group of jobs its datacenter: the one that it names, or else a
 * seeded choice, weighted by capacity, among those that have a node large enough.
 */
export function route(preparation: Preparation, jobs: PreparedJobs, targets: Target[]): PreparedJobs {
  const { scenario, source, assumptions } = preparation;
  const { datacenters, services, seed } = scenario;
  const sites = new Sites(datacenters);
  for (const [index, { name, datacenter, replica }] of services.entries()) {
    const path = ['services', index];
    if (datacenter !== undefined && !sites.names.includes(datacenter))
      throw source.error([...path, 'datacenter'], `"${datacenter}" is not known`, suggest(datacenter, sites.names));
    const room = sites.withRoomFor(resources(replica.cpu, replica.memory));
    const shard =
      datacenter === undefined
        ? sites.chooserAmong(room)(drawAt(streamKey(seed, `route service ${name}`), 0, 0))
        : sites.names.indexOf(datacenter);
    if (room && !room[shard]) {
      const problem = `is too big for every machine${datacenter === undefined ? '' : ` in ${datacenter}`}`;
      throw source.error([...path, 'replica'], problem, 'Lower its cpu or memory, or give larger machines.');
    }
    targets[index].shard = shard;
    if (datacenter === undefined && datacenters.length > 1)
      assumptions.add(`${name}: runs in ${sites.names[shard]}, by a seeded choice.`);
  }
  const whole = jobs.workloads?.[0];
  if (datacenters.length === 1 || !whole) return jobs;
  const workloads = splitWorkload(whole, shardsOfTasks(preparation, sites, whole, jobs.spansNodes), datacenters.length);
  return { ...jobs, workloads, batches: () => workloads.map((workload) => batchesOf(workload)) };
}

function shardsOfTasks(preparation: Preparation, sites: Sites, workload: Workload, spansNodes: boolean): Int32Array {
  const { tasks } = workload;
  const groupOf = connectedGroups(workload);
  const shards = namedShards(preparation, sites.names, workload, groupOf);
  /** Only for the groups that do not fit everywhere. */
  const room = new Map<number, boolean[]>();
  const size = resources();
  for (let row = 0; row < tasks.count; row++) {
    readResources(tasks, row, size);
    const own = sites.withRoomFor(size, spansNodes);
    const earlier = own && room.get(groupOf[row]);
    if (own) room.set(groupOf[row], earlier && earlier !== own ? own.map((fit, shard) => fit && earlier[shard]) : own);
  }
  const key = streamKey(preparation.scenario.seed, 'route jobs');
  let drawn = false;
  for (let row = 0; row < tasks.count; row++) {
    // A group's first row stands for it, so that one is settled before the others.
    const group = groupOf[row];
    drawn ||= shards[group] < 0;
    shards[row] = shards[group] < 0 ? sites.chooserAmong(room.get(group))(drawAt(key, group, 0)) : shards[group];
  }
  if (drawn)
    preparation.assumptions.add('Jobs that name no datacenter get one by a seeded choice, weighted by capacity.');
  return shards;
}

/** For the first row of each group, the datacenter that any of its tasks names; -1 elsewhere. */
function namedShards({ source }: Preparation, names: string[], workload: Workload, groupOf: Int32Array): Int32Array {
  const { tasks, ids, datacenterNames = [] } = workload;
  const shards = new Int32Array(tasks.count).fill(-1);
  const shardOfName = datacenterNames.map((name) => names.indexOf(name));
  for (let row = 0; tasks.datacenter && row < tasks.count; row++) {
    const name = datacenterNames[tasks.datacenter[row]];
    if (name === undefined) continue;
    const shard = shardOfName[tasks.datacenter[row]];
    const earlier = shards[groupOf[row]];
    const task = () => (ids ? `task ${ids[row]}` : 'a task');
    if (shard < 0)
      throw source.error(['jobs'], `${task()} names the unknown datacenter "${name}"`, suggest(name, names));
    if (earlier >= 0 && earlier !== shard) {
      throw source.error(
        ['jobs'],
        `${task()} names the datacenter "${name}", but is linked to one that names "${names[earlier]}"`,
        'Tasks that share a job or depend on each other run in one datacenter.',
      );
    }
    shards[groupOf[row]] = shard;
  }
  return shards;
}

/** Which datacenters could ever hold something of a given size. */
class Sites {
  readonly names: string[];
  private readonly weights: number[];
  /** Undefined where capacity is unlimited. */
  private readonly shapes: (Shape[] | undefined)[];
  /** What fits on every node. */
  private readonly smallest: Resources;
  private readonly roomBySize = new Map<string, boolean[]>();
  private readonly choosers = new Map<boolean[] | undefined, (uniform: number) => number>();

  constructor(datacenters: readonly Datacenter[]) {
    this.names = datacenters.map(({ name }) => name);
    this.weights = capacityWeights(datacenters);
    this.shapes = datacenters.map((datacenter) => (hasMachines(datacenter) ? workerShapes(datacenter) : undefined));
    const all = this.shapes.flatMap((shapes) => shapes ?? []);
    const least = (key: keyof Resources) =>
      all.reduce((low: number, { capacity }) => Math.min(low, capacity[key]), LIMITS.amount);
    this.smallest = resources(least('cpuMillis'), least('memoryMib'), least('gpuMillis'), least('diskMib'));
  }

  /** Undefined where all could. */
  withRoomFor(size: Resources, spans = false): boolean[] | undefined {
    if (fits(size, this.smallest)) return undefined;
    const key = `${Object.values(size)} ${spans}`;
    const room = this.roomBySize.get(key) ?? this.shapes.map((shapes) => !shapes || couldHold(shapes, size, spans));
    this.roomBySize.set(key, room);
    return room;
  }

  /** What fits nowhere goes anywhere, and is rejected there. */
  chooserAmong(room: boolean[] | undefined): (uniform: number) => number {
    const known = this.choosers.get(room);
    if (known) return known;
    const choose = weightedChoice(
      room?.includes(true) ? this.weights.map((weight, shard) => (room[shard] ? weight : 0)) : this.weights,
    );
    this.choosers.set(room, choose);
    return choose;
  }
}
