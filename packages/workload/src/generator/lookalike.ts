import { pickRows, Random, SECOND_MS } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import type { GenerateOptions } from '@cloudtick/scenario';
import { longestPaths } from '../jobs/graph.ts';
import { emptyTasks, type Workload } from '../jobs/workload.ts';
import { drawArrivals, fitRhythm, rhythmOf } from './arrivals.ts';
import { link, noEdges } from './edges.ts';

/** A cell holds from this many tasks to twice as many: too many to give away any one row. */
const CELL_TASKS = 24;
/** Run time takes every other turn, because its tie to size matters most. */
const SPLITS = ['cpuMillis', 'runtimeMs', 'memoryMib', 'runtimeMs', 'gpuMillis', 'instances', 'runtimeMs'] as const;
/** Users ask for round amounts, so these keep to the values that the trace has. */
const REQUESTS = ['cpuMillis', 'memoryMib', 'gpuMillis', 'diskMib', 'instances'] as const;
const JOB_LABELS = ['priority', 'user', 'jobType'] as const;

/** A job of the trace: its first task, how many it has, and how many of those wait for another of them. */
interface JobShape {
  row: number;
  tasks: number;
  dependent: number;
}

/**
 * New jobs that resemble a trace's. Its tasks are cut into small cells of similar size and run time. Each
 * cell yields its share of the new tasks, whose attributes are drawn from the cell's distributions one by
 * one. So each attribute keeps its distribution, the cells keep their correlation, and no row is copied.
 */
export function generateLike(
  trace: Workload & { originMs?: number },
  { jobs, window, arrivals }: GenerateOptions,
  seed: number,
): Workload {
  const random = new Random(seed, 'generate like');
  const source = trace.tasks;
  const shapes = jobShapes(trace);
  const isWhole = (timesMs: Float64Array) => timesMs.subarray(0, source.count).every((ms) => ms % SECOND_MS === 0);
  const resolutionMs = isWhole(source.runtimeMs) && isWhole(source.submitMs) ? SECOND_MS : 1;
  const seenMs = Float64Array.from(shapes, ({ row }) => source.submitMs[row]);
  const windowMs = window ?? Math.max(1, ((seenMs[seenMs.length - 1] - seenMs[0]) * jobs) / shapes.length);
  const rhythm = arrivals ? rhythmOf(arrivals) : fitRhythm(seenMs, trace.originMs);
  const submitMs = drawArrivals(rhythm, { count: jobs, windowMs, resolutionMs }, random);

  const chosen = Array.from(submitMs, () => shapes[random.integer(0, shapes.length - 1)]);
  const count = chosen.reduce((sum, shape) => sum + shape.tasks, 0);
  const tasks = drawTasks(source, count, resolutionMs, random);
  const labels = JOB_LABELS.flatMap((name) => {
    const from = source[name];
    if (!from) return [];
    tasks[name] = new Int32Array(count);
    return [[from, tasks[name]]];
  });
  const [job, jobTasks] = [new Int32Array(count), new Int32Array(count)];
  const edges = noEdges();
  let first = 0;
  for (const [index, shape] of chosen.entries()) {
    const end = first + shape.tasks;
    tasks.submitMs.fill(submitMs[index], first, end);
    job.fill(index, first, end);
    jobTasks.fill(shape.tasks, first, end);
    for (const [from, to] of labels) to.fill(from[shape.row], first, end);
    for (let row = end - shape.dependent; row < end; row++) {
      const parent = random.integer(first, row - 1);
      link(edges, row, parent, parent + 1);
    }
    first = end;
  }
  if (count > jobs) Object.assign(tasks, { job, jobTasks });
  if (edges.count > 0) tasks.pathMs = longestPaths(tasks, edges);
  return { tasks, dependencies: edges.count > 0 ? edges : undefined, jobTypes: trace.jobTypes };
}

function jobShapes({ tasks, dependencies }: Workload): JobShape[] {
  const shapes = new Map<number, JobShape>();
  const jobOf = (row: number) => tasks.job?.[row] ?? row;
  const isDependent = new Uint8Array(tasks.count);
  for (let edge = 0; dependencies && edge < dependencies.count; edge++) {
    const child = dependencies.child[edge];
    if (jobOf(child) === jobOf(dependencies.parent[edge])) isDependent[child] = 1;
  }
  for (let row = 0; row < tasks.count; row++) {
    const shape = shapes.get(jobOf(row)) ?? { row, tasks: 0, dependent: 0 };
    shapes.set(jobOf(row), shape);
    shape.tasks++;
    shape.dependent += isDependent[row];
  }
  return [...shapes.values()];
}

function drawTasks(source: Tasks, count: number, resolutionMs: number, random: Random): Tasks {
  const tasks = emptyTasks(count);
  const requests = REQUESTS.flatMap((name) => {
    const from = source[name];
    if (!from) return [];
    tasks[name] = new Int32Array(count);
    return [[from, tasks[name]]];
  });
  const { runtimeMs, estimateMs, cpuShare } = source;
  if (estimateMs) tasks.estimateMs = new Float64Array(count);
  if (cpuShare) tasks.cpuShare = new Float64Array(count);
  const phase = random.next();
  let seen = 0;
  let first = 0;
  for (const cell of cellsOf(
    source,
    new Int32Array(source.count).map((_, row) => row),
    0,
  )) {
    seen += cell.length;
    const end = Math.floor((seen * count) / source.count + phase);
    const draw = (valueAt: (row: number) => number, smooth: boolean) =>
      drawFrom(Float64Array.from(cell, valueAt).sort(), end - first, smooth, random);
    for (const [from, to] of requests) {
      to.set(
        draw((row) => from[row], false),
        first,
      );
    }
    const runs = draw((row) => runtimeMs[row], true).map((ms) => resolutionMs * Math.round(ms / resolutionMs));
    tasks.runtimeMs.set(runs, first);
    if (estimateMs) {
      const margins = draw((row) => estimateMs[row] / (runtimeMs[row] || Infinity), true);
      tasks.estimateMs?.set(
        runs.map((ms, index) => Math.ceil(ms * Math.max(1, margins[index]))),
        first,
      );
    }
    if (cpuShare) {
      tasks.cpuShare?.set(
        draw((row) => cpuShare[row], true),
        first,
      );
    }
    first = end;
  }
  const order = new Int32Array(count).map((_, row) => row);
  return pickRows(tasks, random.shuffle(order));
}

/** Halves `rows` again and again, by each attribute in turn that varies among them. */
function* cellsOf(source: Tasks, rows: Int32Array, turn: number): Generator<Int32Array> {
  for (let tried = 0; rows.length >= 2 * CELL_TASKS && tried < SPLITS.length; tried++) {
    const column = source[SPLITS[(turn + tried) % SPLITS.length]];
    if (!column || rows.every((row) => column[row] === column[rows[0]])) continue;
    rows.sort((a, b) => column[a] - column[b] || a - b);
    yield* cellsOf(source, rows.subarray(0, rows.length >> 1), turn + tried + 1);
    yield* cellsOf(source, rows.subarray(rows.length >> 1), turn + tried + 1);
    return;
  }
  yield rows;
}

/** One value from each of `count` equally likely stretches of a distribution, in random order. */
function drawFrom(sorted: Float64Array, count: number, smooth: boolean, random: Random): Float64Array {
  const values = new Float64Array(count).map((_, stretch) => {
    const rank = ((stretch + random.next()) / count) * sorted.length;
    if (!smooth) return sorted[Math.floor(rank)];
    const at = (rank / sorted.length) * (sorted.length - 1);
    const below = sorted[Math.floor(at)];
    return below + (at % 1) * (sorted[Math.ceil(at)] - below);
  });
  return random.shuffle(values);
}
