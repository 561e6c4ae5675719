import { drawAt, streamKey, suggest, weightedChoice } from '@cloudtick/kernel';
import { type Datacenter, type Target, workerGroups } from '@cloudtick/scenario';
import { batchesOf, type Workload } from '@cloudtick/workload';
import type { PreparedJobs } from './jobs.ts';
import { capacityWeights } from './placement-weights.ts';
import type { Preparation } from './preparation.ts';
import { connectedGroups, splitWorkload } from './split-workload.ts';

/** What one instance or replica needs of a node. */
type Size = [cpu: number, memory: number, gpu: number, disk: number];

/**
 * Gives each service and each connected group of jobs its datacenter: the one that it names, or else a
 * seeded choice, weighted by capacity, among those that have a node large enough.
 */
export function route(preparation: Preparation, jobs: PreparedJobs, targets: Target[]): PreparedJobs {
  const { scenario, source, assumptions } = preparation;
  const { datacenters, services, seed } = scenario;
  const sites = new Sites(datacenters);
  for (const [index, { name, datacenter, replica }] of services.entries()) {
    if (datacenter === undefined) {
      const choose = sites.chooserAmong(sites.withRoomFor([replica.cpu ?? 0, replica.memory ?? 0, 0, 0]));
      targets[index].shard = choose(drawAt(streamKey(seed, `route service ${name}`), 0, 0));
      if (datacenters.length > 1)
        assumptions.add(`${name}: runs in ${sites.names[targets[index].shard]}, by a seeded choice.`);
    } else if (sites.names.includes(datacenter)) targets[index].shard = sites.names.indexOf(datacenter);
    else
      throw source.error(
        ['services', index, 'datacenter'],
        `"${datacenter}" is not known`,
        suggest(datacenter, sites.names),
      );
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
  for (let row = 0; row < tasks.count; row++) {
    const size: Size = [
      tasks.cpuMillis[row],
      tasks.memoryMib?.[row] ?? 0,
      tasks.gpuMillis?.[row] ?? 0,
      tasks.diskMib?.[row] ?? 0,
    ];
    const fits = sites.withRoomFor(size, spansNodes);
    const earlier = fits && room.get(groupOf[row]);
    if (fits)
      room.set(groupOf[row], earlier && earlier !== fits ? fits.map((fit, shard) => fit && earlier[shard]) : fits);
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
  private readonly nodes: Size[][];
  /** What fits on every node. */
  private readonly smallest: Size;
  private readonly roomBySize = new Map<string, boolean[]>();
  private readonly choosers = new Map<boolean[] | undefined, (uniform: number) => number>();

  constructor(datacenters: readonly Datacenter[]) {
    this.names = datacenters.map(({ name }) => name);
    this.weights = capacityWeights(datacenters);
    this.nodes = datacenters.map((datacenter) =>
      workerGroups(datacenter).map(
        ({ cpu, memory = Infinity, gpu = 0, disk = Infinity }): Size => [cpu, memory, gpu, disk],
      ),
    );
    const least = (at: number) => this.nodes.flat().reduce((low, node) => Math.min(low, node[at]), Infinity);
    this.smallest = [least(0), least(1), least(2), least(3)];
  }

  /** Undefined where all could. Something that `spans` nodes needs only enough cores in all. */
  withRoomFor(size: Size, spans = false): boolean[] | undefined {
    if (fitsIn(size, this.smallest)) return undefined;
    const key = `${size} ${spans}`;
    const room =
      this.roomBySize.get(key) ??
      this.nodes.map(
        (nodes, shard) =>
          nodes.length === 0 || (spans ? size[0] <= this.weights[shard] : nodes.some((node) => fitsIn(size, node))),
      );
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

function fitsIn(size: Size, node: Size): boolean {
  return size[0] <= node[0] && size[1] <= node[1] && size[2] <= node[2] && size[3] <= node[3];
}
