import { InstanceStatus, type Instances } from '@cloudtick/protocol';
import { formatNumber, type GanttBar, type GanttChart, type Histogram } from '@cloudtick/results';
import { formatClock } from '@cloudtick/results/charts';
import { parseDuration } from '@cloudtick/scenario';
import type { Workload } from '@cloudtick/workload';
import { LoadCurve } from '@cloudtick/workload/generator';

/** With more instances in view than this, the chart shows how busy each row is instead of each instance. */
const MOST_BARS = 3000;
const MOST_ROWS = 40;
const COLUMNS = 200;
/** Tasks are coloured by job type, or else by size. The palette's colour for trouble comes after this many. */
const MOST_KINDS = 5;
const SIZE_LIMITS_CORES = [1, 4, 16, 64, Infinity];
const SIZE_NAMES = ['Up to 1 core', 'Up to 4 cores', 'Up to 16 cores', 'Up to 64 cores', 'Larger'];
const EDGES = '0 1s 3s 10s 30s 1m 3m 10m 30m 1h 3h 10h 1d 3d 10d 30d 100d 36500d'.split(' ');

export interface Schedule {
  instances: Instances;
  workload: Workload;
  /** What the trace calls each task. It is asked only when single tasks are shown. */
  readIds(): Promise<Workload['ids']>;
  endMs: number;
  /** The date of time 0, if the run has dates. */
  originMs?: number;
}

/** What ran on each node between two times. Many nodes share a row. */
export async function ganttChart(schedule: Schedule, fromMs: number, toMs: number): Promise<GanttChart> {
  const { instances, endMs, originMs, workload } = schedule;
  const { count, node, startMs, cpuMillis, status, task } = instances;
  const endOf = (at: number) => (Number.isNaN(instances.endMs[at]) ? endMs : instances.endMs[at]);
  const found = new Int32Array(count);
  let seen = 0;
  let nodes = 1;
  for (let at = 0; at < count; at++) {
    nodes = Math.max(nodes, node[at] + 1);
    if (startMs[at] <= toMs && endOf(at) >= fromMs) found[seen++] = at;
  }
  const inView = found.subarray(0, seen);
  const perRow = Math.ceil(nodes / MOST_ROWS);
  const rows = Array.from({ length: Math.ceil(nodes / perRow) }, (_, row) =>
    perRow === 1 ? `node ${row}` : `${row * perRow}-${Math.min(nodes, (row + 1) * perRow) - 1}`,
  );
  const rowOf = (at: number) => Math.floor(Math.max(0, node[at]) / perRow);
  const frame = { kind: 'gantt', unit: 'nodes', endMs, originMs, rows } as const;
  if (inView.length <= MOST_BARS) {
    const { tasks, jobTypes } = workload;
    const ids = await schedule.readIds();
    const byType = jobTypes && jobTypes.length <= MOST_KINDS ? tasks.jobType : undefined;
    const kinds = SIZE_NAMES.map((size, at) => (byType ? (jobTypes?.[at] ?? '') : size));
    const groupOf = (at: number) => {
      if (status[at] === InstanceStatus.FAILED || status[at] === InstanceStatus.INTERRUPTED) return MOST_KINDS;
      return byType?.[task[at]] ?? SIZE_LIMITS_CORES.findIndex((cores) => cpuMillis[at] <= 1000 * cores);
    };
    const bars = Array.from(inView, (at): GanttBar => {
      const times = `${formatClock(startMs[at], originMs)} to ${formatClock(endOf(at), originMs)}`;
      const label = `Task ${ids?.[task[at]] ?? task[at]}\n${cpuMillis[at] / 1000} cores, ${times}`;
      return { row: rowOf(at), fromMs: startMs[at], toMs: endOf(at), group: groupOf(at), label };
    });
    return { ...frame, title: 'Tasks on each node', groups: [...kinds, 'Failed or interrupted'], bars };
  }

  const columnMs = (toMs - fromMs) / COLUMNS || 1;
  const curves = rows.map(() => new LoadCurve(COLUMNS, columnMs, fromMs));
  for (let place = 0; place < seen; place++) {
    const at = inView[place];
    curves[rowOf(at)].add(startMs[at], endOf(at), cpuMillis[at] / 1000);
  }
  const cells = curves
    .flatMap((curve, row) => Array.from(curve.means(), (cores, column) => ({ row, column, cores })))
    .filter(({ cores }) => cores > 0);
  const most = cells.reduce((peak, { cores }) => Math.max(peak, cores), 0);
  const bars = cells.map(({ row, column, cores }) => ({
    row,
    fromMs: Math.round(fromMs + column * columnMs),
    toMs: Math.round(fromMs + (column + 1) * columnMs),
    group: 0,
    weight: Number((cores / most).toPrecision(2)),
    label: `${perRow === 1 ? '' : 'nodes '}${rows[row]}: ${formatNumber(cores)} cores`,
  }));
  const title = `Cores held on each node, by ${formatNumber(inView.length)} tasks (zoom in to see each one)`;
  return { ...frame, title, groups: ['Cores held'], bars };
}

/** How long instances waited, and how long they ran. */
export function durationHistograms({ instances: { count, submitMs, startMs, endMs } }: Schedule): Histogram[] {
  const edgesMs = EDGES.map(parseDuration);
  const histogram = (title: string, xUnit: string, from: Float64Array, to: Float64Array): Histogram => {
    const values = edgesMs.slice(1).map(() => 0);
    for (let at = 0; at < count; at++) {
      const ms = to[at] - from[at];
      if (Number.isNaN(ms)) continue;
      let bin = 0;
      while (ms >= edgesMs[bin + 1]) bin++;
      values[bin]++;
    }
    const bins = Math.max(6, values.findLastIndex((value) => value > 0) + 1);
    const series = [{ name: 'Instances', values: values.slice(0, bins) }];
    return { kind: 'histogram', title, unit: 'instances', xUnit, edges: EDGES.slice(0, bins + 1), series };
  };
  return [
    histogram('From submission to start', 'wait', submitMs, startMs),
    histogram('From start to end', 'run time', startMs, endMs),
  ];
}
