import { drawAt, InputError, streamKey, suggest } from '@cloudtick/kernel';
import { type Datacenter, nodeGroups, type QosBlock, type QosValues } from '@cloudtick/scenario';
import { efficiency, QOS_FILE, type QosInputs } from '@cloudtick/scheduler/qos';
import { batchesOf, emptyTasks, type Workload } from '@cloudtick/workload';
import { openTable } from '@cloudtick/workload/tables';
import type { PreparedJobs } from './jobs.ts';
import type { Preparation } from './preparation.ts';
import { type WeightedDimension, weighDimensions } from './qos-weights.ts';

const PATH = ['scheduler', 'qos'];

/** One for each dimension. */
type Columns = Float64Array[];

/** Standardises tasks and nodes together. The tasks carry their scores; the nodes' go to the scheduler as a file. */
export async function prepareQos(preparation: Preparation, qos: QosBlock, jobs: PreparedJobs): Promise<PreparedJobs> {
  const { scenario } = preparation;
  const [workload = { tasks: emptyTasks(0) }] = jobs.workloads ?? [];
  const dimensions = dimensionsOf(preparation, qos, workload);
  const names = dimensions.map(({ name }) => name);
  const groups = scenario.datacenters.flatMap(groupsOf);
  const rowCounts = groups.map(({ runsTasks, count }) => (runsTasks ? (qos.nodes ? Math.max(1, count) : 1) : 0));
  const nodeCount = rowCounts.reduce((sum, count) => sum + count, 0);
  const needs = qos.tasks
    ? await columnsOf(preparation, qos, 'tasks', names, workload.tasks.count)
    : dimensions.map((dimension) => taskColumn(preparation, workload, dimension));
  const offers = qos.nodes
    ? await columnsOf(preparation, qos, 'nodes', names, nodeCount)
    : names.map((name) => groupColumn(preparation, groups, name));

  for (const [at, dimension] of dimensions.entries()) {
    const score = scoring(preparation, qos, dimension, [needs[at], offers[at]]);
    needs[at] = needs[at].map(score);
    offers[at] = offers[at].map(score);
  }
  const rows = Array.from({ length: nodeCount }, (_, row) => offers.map((column) => column[row]));
  const rowsByGroup = rowCounts.map((count) => rows.splice(0, count));
  const inputs: QosInputs = {
    names,
    weights: dimensions.map(({ weight }) => weight),
    offers: scenario.datacenters.map((site) => rowsByGroup.splice(0, nodeGroups(site).length)),
  };
  preparation.files[QOS_FILE] = new TextEncoder().encode(JSON.stringify(inputs));
  if (!jobs.workloads) return jobs;
  const scored = { ...workload, tasks: { ...workload.tasks, qos: needs }, qosNames: names };
  return { ...jobs, workloads: [scored], batches: () => [batchesOf(scored)] };
}

function dimensionsOf({ source, assumptions }: Preparation, qos: QosBlock, workload: Workload): WeightedDimension[] {
  if (!qos.dimensions) {
    const names = workload.qosNames ?? [];
    if (names.length === 0 && (qos.tasks ?? qos.nodes)) throw source.error(PATH, 'needs "dimensions"');
    if (names.length === 0) assumptions.add('Tasks state no QoS needs, so every node satisfies them alike.');
    else if (!qos.judgements) assumptions.add('QoS dimensions weigh the same, and larger values are better.');
    qos.dimensions = names.map((name) => ({ name, best: 'larger' }));
  }
  const dimensions = weighDimensions(source, qos, PATH);
  const twice = dimensions.find(({ name }, at) => dimensions.findIndex((other) => other.name === name) < at);
  if (twice) throw source.error([...twice.path, 'name'], `"${twice.name}" is used twice`);
  return dimensions;
}

function groupsOf(site: Datacenter, shard: number) {
  const { hosts, vms } = site;
  return nodeGroups(site).map(({ count, qos }, at) => ({
    count,
    qos,
    runsTasks: vms.length === 0 || at >= hosts.length,
    path: ['datacenters', shard, ...(at < hosts.length ? ['hosts', at] : ['vms', at - hosts.length])],
  }));
}

function taskColumn({ source }: Preparation, { tasks, qosNames = [] }: Workload, { name, path }: WeightedDimension) {
  if (qosNames.includes(name)) return tasks.qos[qosNames.indexOf(name)].subarray(0, tasks.count);
  const mend = qosNames[0] ? suggest(name, qosNames) : `Add a qos_${name} column, or give scheduler.qos.tasks.`;
  throw source.error([...path, 'name'], `the tasks state no need of "${name}"`, mend);
}

function groupColumn({ source }: Preparation, groups: ReturnType<typeof groupsOf>, name: string): Float64Array {
  const workers = groups.filter(({ runsTasks }) => runsTasks);
  return Float64Array.from(workers, ({ qos = {}, path }) => {
    if (Object.hasOwn(qos, name)) return qos[name];
    const mend = `Add qos: { ${name}: ... } there, or give scheduler.qos.nodes.`;
    throw source.error([...path, 'qos'], `has no value for the dimension "${name}"`, mend);
  });
}

async function columnsOf(
  preparation: Preparation,
  qos: QosBlock,
  key: 'tasks' | 'nodes',
  names: string[],
  count: number,
): Promise<Columns> {
  const { scenario, source, cache } = preparation;
  const given = qos[key] as QosValues;
  const path = [...PATH, key];
  let rows: number[][];
  if (typeof given === 'string') {
    const file = source.resolvePath(given);
    qos[key] = file;
    rows = await cache.once(['qos', file, names], () => readRows(file, names));
    preparation.addInput(file);
  } else if (Array.isArray(given)) rows = given;
  else {
    const [low, high] = given.uniform;
    const stream = streamKey(scenario.seed, `qos of ${key}`);
    return names.map((_, at) => new Float64Array(count).map((_, row) => low + (high - low) * drawAt(stream, row, at)));
  }
  if (rows.length !== count) throw source.error(path, `has ${rows.length} rows, but there are ${count} ${key}`);
  const uneven = rows.findIndex((row) => row.length !== names.length);
  if (uneven >= 0) throw source.error([...path, uneven], `needs a value for each of the ${names.length} dimensions`);
  return names.map((_, at) => Float64Array.from(rows, (row) => row[at]));
}

async function readRows(file: string, names: string[]): Promise<number[][]> {
  const table = await openTable(file);
  const fields = names.map((name) => table.number(table.choose(table.has(`qos_${name}`) ? `qos_${name}` : name)));
  const rows: number[][] = [];
  await table.each(Object.fromEntries(fields.entries()), (row, number) => {
    const values = fields.map((_, at) => row[at]);
    const empty = values.findIndex((value) => !Number.isFinite(value));
    if (empty >= 0) throw new InputError(table.place(number), `${names[empty]} has no value`);
    rows.push(values);
  });
  return rows;
}

function scoring(
  { source }: Preparation,
  { standardised }: QosBlock,
  dimension: WeightedDimension,
  columns: Columns,
): (value: number) => number {
  const { name, best, path } = dimension;
  const least = Math.min(...columns.map((column) => column.reduce((a, b) => Math.min(a, b), Infinity)));
  const most = Math.max(...columns.map((column) => column.reduce((a, b) => Math.max(a, b), -Infinity)));
  if (standardised) {
    if (best !== 'larger' || (dimension.low ?? dimension.high) !== undefined) {
      throw source.error(path, '"best", "low" and "high" describe raw values, but these are standardised');
    }
    if (least >= 0 && most <= 1) return (value) => value;
    const problem = `"${name}" has the value ${least < 0 ? least : most}, which is not from 0 to 1`;
    throw source.error([...PATH, 'standardised'], problem, 'Leave this key out for raw values.');
  }
  const { low = least, high = most } = dimension;
  if (low > high) throw source.error(path, `the scale of "${name}" would run backwards, from ${low} to ${high}`);
  if (Array.isArray(best) && best[0] > best[1]) throw source.error([...path, 'best'], 'must start with its lower end');
  return efficiency(best, low, high);
}
