import { HOUR_MS } from '@cloudtick/kernel';
import type { BarChart, BoxChart, Chart, GraphChart, Section } from '@cloudtick/results';
import type { Cell } from '@cloudtick/workload';
import { endOf, firstRows, type InstanceTable, type Labelled, RESOURCE_NAMES, RESOURCES } from './instance-table.ts';
import { meanOverTime } from './over-time.ts';

const TIME_STEPS = 1000;
const SHARE_BINS = 10_000;
const MOST_POINTS = 2000;
const MOST_CATEGORIES = 30;
const MOST_GRAPH_JOBS = 60;
/** An instance counts as saturated if on average it uses this share of what it asked for. */
const SATURATED = 0.85;

/** The figures of the CloudyGUI paper's section 4.1, as far as the table has the data for them. */
export function figureSections(table: InstanceTable): Section[] {
  const sections = [
    { title: 'Jobs and tasks', charts: compositionCharts(table) },
    { title: 'Instances', charts: instanceCharts(table) },
    { title: 'Resources over time', charts: timeCharts(table) },
    { title: 'Dependencies', charts: dependencyGraph(table) },
  ];
  return sections.filter(({ charts }) => charts.length > 0);
}

/** How many of `rows` have each label. */
function countsOf({ labels, code }: Labelled, rows: Int32Array): number[] {
  const counts = labels.map(() => 0);
  for (let at = 0; at < rows.length; at++) {
    const label = code(rows[at]);
    if (label >= 0) counts[label]++;
  }
  return counts;
}

/** The rows below `count` that pass a test. */
function rowsWhere(count: number, passes: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (passes(row)) rows[found++] = row;
  return rows.subarray(0, found);
}

/** How much of their requests the instances that ran and used any did use. Counting them in bins spares a sort. */
function usedShares({ count, startMs }: InstanceTable, required: Cell, used: Cell) {
  const bins = new Int32Array(SHARE_BINS + 1);
  let [found, saturated, most] = [0, 0, 0];
  for (let row = 0; row < count; row++) {
    const share = used(row) / required(row);
    if (!(share > 0 && share < Infinity && startMs(row) >= 0)) continue;
    bins[Math.round(Math.min(share, 1) * SHARE_BINS)]++;
    found++;
    if (share >= SATURATED) saturated++;
    if (share > most) most = share;
  }
  const percentAt = (rank: number) => {
    let bin = 0;
    for (let seen = bins[0]; seen <= rank * (found - 1); ) seen += bins[++bin];
    return (100 * bin) / SHARE_BINS;
  };
  const values: BoxChart['boxes'][0]['values'] = [
    percentAt(0),
    percentAt(0.25),
    percentAt(0.5),
    percentAt(0.75),
    100 * most,
  ];
  return { found, saturated, values };
}

function compositionCharts(table: InstanceTable): Chart[] {
  const { count, jobType, taskType } = table;
  const [jobs, tasks] = [table.job, table.task].map((column) => firstRows(column, count).filter((row) => row >= 0));
  const levels = [...new Set(Array.from(jobs, table.priority))].filter(Number.isFinite).sort((a, b) => a - b);
  const priority = { labels: levels.map(String), code: (row: number) => levels.indexOf(table.priority(row)) };
  const isFew = ({ labels }: Labelled) => labels.length > 0 && labels.length <= MOST_CATEGORIES;
  const bars = (title: string, unit: string, column: Labelled, rows: Int32Array): BarChart => {
    return {
      kind: 'bars',
      title,
      unit,
      categories: column.labels,
      series: [{ name: unit, values: countsOf(column, rows) }],
    };
  };
  const ofTaskType = ({ labels, code }: Labelled) => {
    const series = taskType.labels.map((name) => ({ name, values: labels.map(() => 0) }));
    for (const row of tasks)
      if (taskType.code(row) >= 0 && code(row) >= 0) series[taskType.code(row)].values[code(row)]++;
    return series;
  };
  const charts: Chart[] = [];
  if (isFew(jobType)) charts.push(bars('Jobs by type', 'jobs', jobType, jobs));
  if (isFew(priority) && levels.length > 1) {
    charts.push({ ...bars('Jobs by priority', 'jobs', priority, jobs), xUnit: 'priority (1 is the highest)' });
  }
  if (!isFew(taskType)) return charts;
  if (isFew(jobType)) {
    charts.push({
      ...bars('Task types in each job type', 'tasks', jobType, tasks),
      series: ofTaskType(jobType),
      stacked: true,
    });
  }
  charts.push(bars('Tasks by type', 'tasks', taskType, tasks));
  if (isFew(priority)) {
    const values = ofTaskType(priority).map((each) => each.values);
    const [rows, columns] = [taskType.labels, priority.labels];
    charts.push({
      kind: 'heat',
      title: 'Task types by priority',
      unit: 'tasks',
      xUnit: 'priority',
      rows,
      columns,
      values,
    });
  }
  return charts;
}

function instanceCharts(table: InstanceTable): Chart[] {
  const { count, startMs, required, used, vm, status } = table;
  const shares = RESOURCES.map((resource) => ({
    name: RESOURCE_NAMES[resource].label,
    ...usedShares(table, required[resource], used[resource]),
  })).filter(({ found }) => found > 0);
  const statuses = countsOf(
    status,
    rowsWhere(count, () => true),
  );
  const charts: Chart[] = [
    {
      kind: 'bars',
      title: 'Instances by status',
      unit: 'instances',
      categories: status.labels.filter((_, code) => statuses[code] > 0),
      series: [{ name: 'instances', values: statuses.filter(Boolean) }],
    },
  ];
  // A trace that records no usage is taken to use all that it asks for, which is no finding.
  if (shares.every(({ values: [least, , , , most] }) => least === 100 && most === 100)) return charts;
  charts.push(
    {
      kind: 'boxes',
      title: 'How much of its request an instance uses, if it uses any',
      unit: '%',
      boxes: shares.map(({ name, values }) => ({ name, values })),
    },
    {
      kind: 'bars',
      title: `Saturated instances, which use ${100 * SATURATED}% of their request or more`,
      unit: 'instances',
      categories: shares.map(({ name }) => name),
      series: [{ name: 'instances', values: shares.map(({ saturated }) => saturated) }],
    },
  );
  const inVms = rowsWhere(count, (row) => startMs(row) >= 0 && vm.capacity.cpu(row) >= 0);
  if (inVms.length === 0) return charts;
  const stride = Math.ceil(inVms.length / MOST_POINTS);
  const highest = inVms.reduce((best, row) => (used.cpu(row) > used.cpu(best) ? row : best));
  const sample = [highest, ...Array.from({ length: Math.ceil(inVms.length / stride) }, (_, at) => inVms[at * stride])];
  const points = sample.map((row) => ({ x: vm.capacity.cpu(row), y: used.cpu(row) }));
  return charts.toSpliced(2, 0, {
    kind: 'points',
    title: "An instance's CPU use against its VM's capacity",
    xUnit: 'cores in the VM',
    unit: 'cores used',
    diagonal: 'Capacity',
    series: [{ name: 'Instances', points }],
  });
}

function timeCharts(table: InstanceTable): Chart[] {
  const { required, used, capacity, originMs } = table;
  const endMs = endOf(table);
  if (endMs === 0) return [];
  const stepMs = endMs > TIME_STEPS * HOUR_MS ? HOUR_MS * Math.ceil(endMs / TIME_STEPS / HOUR_MS) : endMs / TIME_STEPS;
  const line = (amount: Cell, size = 1) => ({
    stepMs,
    values: Array.from(meanOverTime(table, amount, stepMs, endMs), (value) => Number((value / size).toPrecision(5))),
  });
  const frame = { kind: 'time', endMs, originMs } as const;
  const running = { name: 'Running', role: 'demand', filled: true, ...line(() => 1) } as const;
  const resources = RESOURCES.flatMap((resource): Chart[] => {
    const { label } = RESOURCE_NAMES[resource];
    const [unit, size] = resource === 'memory' ? ['GB', 1024] : [RESOURCE_NAMES[resource].unit, 1];
    const reserved = line(required[resource], size);
    const value = (capacity[resource] ?? 0) / size;
    if (!reserved.values.some(Boolean)) return [];
    const lines = [
      { name: 'Used', role: 'demand', filled: true, ...line(used[resource], size) } as const,
      { name: 'Reserved', role: 'forecast', ...reserved } as const,
    ];
    return [{ ...frame, title: label, unit, lines, limits: value ? [{ name: 'Capacity', value }] : [] }];
  });
  return [{ ...frame, title: 'Concurrent instances', unit: 'instances', lines: [running] }, ...resources];
}

/** The jobs nearest to the one with most links; or, if no job has any, the tasks. */
function dependencyGraph({ count, job, task, jobType, taskType }: InstanceTable): GraphChart[] {
  const [column, type, unit] = job.parents.some(Boolean) ? [job, jobType, 'jobs'] : [task, taskType, 'tasks'];
  const neighbours = column.labels.map((_, code) => [...(column.parents[code] ?? [])]);
  for (const [child, parents] of column.parents.entries())
    for (const parent of parents ?? []) neighbours[parent].push(child);
  const ownParents = (code: number) => column.parents[code]?.length ?? 0;
  const links = (code: number) => ownParents(code) * (neighbours[code].length - ownParents(code) + 1);
  const hub = neighbours.reduce((best, _, code) => (links(code) > links(best) ? code : best), 0);
  if (neighbours.length === 0 || links(hub) === 0) return [];
  const chosen = new Map([[hub, 0]]);
  for (const code of chosen.keys()) {
    // A few from each, so that the picture has depth rather than one crowded fan.
    for (const other of neighbours[code].filter((each) => !chosen.has(each)).slice(0, 5)) {
      if (chosen.size < MOST_GRAPH_JOBS) chosen.set(other, chosen.size);
    }
  }
  const rows = firstRows(column, count);
  const nodes = [...chosen.keys()].map((code) => ({
    name: column.labels[code],
    group: rows[code] < 0 ? undefined : type.labels[type.code(rows[code])],
  }));
  const edges = [...chosen].flatMap(([code, child]) =>
    (column.parents[code] ?? []).flatMap((each): GraphChart['edges'] => {
      const parent = chosen.get(each);
      return parent === undefined ? [] : [[parent, child]];
    }),
  );
  return [{ kind: 'graph', title: `A sample of ${nodes.length} linked ${unit}`, unit, nodes, edges }];
}
