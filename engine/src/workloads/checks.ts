import { sortedRows } from '@cloudtick/kernel';
import { formatNumber } from '@cloudtick/results';
import type { Cell } from '@cloudtick/workload';
import { link, noEdges, withoutCycles } from '@cloudtick/workload/generator';
import {
  byResource,
  firstRows,
  type InstanceTable,
  type LinkedColumn,
  type MachineColumn,
  RESOURCE_NAMES,
  RESOURCES,
  type Resource,
} from './instance-table.ts';

const MOST_EXAMPLES = 3;
const WIDTH = RESOURCES.length;
/** The CloudyGUI authors' files say "terminated". */
const COMPLETED = ['completed', 'terminated'];

export interface Check {
  kind: 'capacity' | 'time' | 'dependencies';
  rule: string;
  /** How many rows, jobs or tasks it applied to, and how many broke it. */
  checked: number;
  faults: number;
  examples: { row: number; problem: string }[];
}

type Fault = (row: number, problem: () => string) => void;

/** Checks a table against physics and its own dependencies, from nothing but the table. */
export function checkTable(table: InstanceTable): Check[] {
  const { count, vm, host, job, task, capacity } = table;
  const asked = wholeAmounts(table.required, count);
  const timeline = timelineOf(table);
  const pool = {
    labels: ['the datacenter'],
    code: () => 0,
    capacity: byResource((resource) => () => capacity[resource] ?? Number.NaN),
  };
  const overfull = (machines: MachineColumn) => (fault: Fault) => checkCapacity(asked, timeline, machines, fault);
  const hasPool = Object.values(capacity).some((size) => size !== undefined);
  const rules: [Check['kind'], string, (fault: Fault) => number][] = [
    ['capacity', 'No VM is ever over capacity', overfull(vm)],
    ['capacity', 'No host is ever over capacity', overfull(host)],
    ['capacity', 'The VMs at work on a host fit on it', (fault) => checkVmsOnHosts(table, timeline, fault)],
    ['capacity', 'The whole pool is never over capacity', hasPool ? overfull(pool) : () => 0],
    ['capacity', 'No instance uses more than it asked for', (fault) => checkUsage(table, asked, fault)],
    ['time', 'Submission, start and end come in that order', (fault) => checkTimes(table, fault)],
    ['dependencies', 'No job starts before its parents have completed', (fault) => checkParents(table, job, fault)],
    ['dependencies', 'No task starts before its parents have completed', (fault) => checkParents(table, task, fault)],
    ['dependencies', 'Nothing depends on itself', (fault) => checkCycles(table, fault)],
  ];
  return rules.map(([kind, rule, apply]) => {
    const check: Check = { kind, rule, checked: 0, faults: 0, examples: [] };
    check.checked = apply((row, problem) => {
      if (++check.faults <= MOST_EXAMPLES) check.examples.push({ row, problem: problem() });
    });
    return check;
  });
}

/** The starts and ends of the rows that ran for any time, in order, ends first. An end is the complement of its row. */
function timelineOf({ count, startMs, endMs }: InstanceTable): Int32Array {
  const events = new Int32Array(2 * count);
  const timesMs = new Float64Array(2 * count);
  let found = 0;
  for (const isEnd of [true, false]) {
    for (let row = 0; row < count; row++) {
      const timeMs = isEnd ? endMs(row) : startMs(row);
      if (!(timeMs >= 0 && startMs(row) >= 0) || endMs(row) <= startMs(row)) continue;
      events[found] = isEnd ? ~row : row;
      timesMs[found++] = timeMs;
    }
  }
  return sortedRows(timesMs, found).map((at) => events[at]);
}

/** Whole numbers, so that sums are exact. Rounding down forgives a file's own rounding. */
function thousandths(amount: number): number {
  return Math.floor(1000 * amount + 1e-6);
}

/** The thousandths of each resource, side by side for each row. */
function wholeAmounts(cells: Record<Resource, Cell>, count: number): Float64Array {
  const amounts = new Float64Array(WIDTH * count);
  for (const [at, resource] of RESOURCES.entries()) {
    const cell = cells[resource];
    for (let row = 0; row < count; row++) amounts[WIDTH * row + at] = thousandths(cell(row)) || 0;
  }
  return amounts;
}

function excess(what: string, resource: Resource, amount: number, size: number): string {
  const { label, unit } = RESOURCE_NAMES[resource];
  return `${what} ${amount / 1000} ${unit} of ${label}, and has ${formatNumber(size)}`;
}

function checkCapacity(
  asked: Float64Array,
  timeline: Int32Array,
  { labels, code, capacity }: MachineColumn,
  fault: Fault,
): number {
  const sizes = RESOURCES.map((resource) => capacity[resource]);
  const held = new Float64Array(WIDTH * labels.length);
  const report = (row: number, at: number, amount: number) =>
    fault(row, () => excess(`${labels[code(row)]} holds`, RESOURCES[at], amount, sizes[at](row)));
  let checked = 0;
  for (let step = 0; step < timeline.length; step++) {
    const event = timeline[step];
    const row = event < 0 ? ~event : event;
    const first = WIDTH * code(row);
    if (first < 0) continue;
    for (let at = 0; at < WIDTH; at++) held[first + at] += (event < 0 ? -1 : 1) * asked[WIDTH * row + at];
    if (event < 0) continue;
    checked++;
    let at = 0;
    while (at < WIDTH && !(held[first + at] > thousandths(sizes[at](row)))) at++;
    if (at < WIDTH) report(row, at, held[first + at]);
  }
  return checked;
}

/** A file does not say when a VM came and went, but it is surely on a host while an instance runs in it there. */
function checkVmsOnHosts({ count, vm, host }: InstanceTable, timeline: Int32Array, fault: Fault): number {
  const atWork = new Map<number, { instances: number; row: number }>();
  const changes: number[] = [];
  for (let step = 0; step < timeline.length; step++) {
    const event = timeline[step];
    const row = event < 0 ? ~event : event;
    if (vm.code(row) < 0 || host.code(row) < 0) continue;
    const key = vm.code(row) * host.labels.length + host.code(row);
    const stay = atWork.get(key);
    if (!stay) {
      atWork.set(key, { instances: 1, row });
      changes.push(row);
    } else if (event >= 0) stay.instances++;
    else if (--stay.instances === 0) {
      changes.push(~stay.row);
      atWork.delete(key);
    }
  }
  return checkCapacity(wholeAmounts(vm.capacity, count), Int32Array.from(changes), host, fault);
}

function checkUsage({ count, required, used }: InstanceTable, asked: Float64Array, fault: Fault): number {
  const amounts = wholeAmounts(used, count);
  const report = (row: number, at: number) =>
    fault(row, () => excess('it uses', RESOURCES[at], amounts[WIDTH * row + at], required[RESOURCES[at]](row)));
  for (let row = 0; row < count; row++) {
    let at = 0;
    while (at < WIDTH && amounts[WIDTH * row + at] >= 0 && amounts[WIDTH * row + at] <= asked[WIDTH * row + at]) at++;
    if (at < WIDTH) report(row, at);
  }
  return count;
}

function completedOf({ status }: InstanceTable): (row: number) => boolean {
  const isCompleted = status.labels.map((name) => COMPLETED.includes(name.toLowerCase()));
  return (row) => isCompleted[status.code(row)] === true;
}

function checkTimes(table: InstanceTable, fault: Fault): number {
  const { count, submitMs, startMs, endMs } = table;
  const isCompleted = completedOf(table);
  for (let row = 0; row < count; row++) {
    if (endMs(row) < startMs(row)) fault(row, () => 'it ends before it starts');
    else if (startMs(row) < submitMs(row)) fault(row, () => 'it starts before it is submitted');
    else if (Number.isNaN(startMs(row)) && endMs(row) >= 0) fault(row, () => 'it ends without having started');
    else if (isCompleted(row) && Number.isNaN(endMs(row))) fault(row, () => 'it completed, but has no end');
  }
  return count;
}

function checkParents(table: InstanceTable, { labels, code, parents }: LinkedColumn, fault: Fault): number {
  const { count, instance, startMs, endMs } = table;
  const isCompleted = completedOf(table);
  const hasCompleted = new Uint8Array(count);
  for (let row = 0; row < count; row++) if (isCompleted(row)) hasCompleted[instance(row)] = 1;
  // NaN is for one that has no rows, and infinity for one that never completed.
  const doneMs = new Float64Array(labels.length).fill(Number.NaN);
  const firstStarted = new Int32Array(labels.length).fill(-1);
  const anyRow = firstRows({ labels, code }, count);
  for (let row = 0; row < count; row++) {
    const owner = code(row);
    doneMs[owner] = Math.max(doneMs[owner] || 0, hasCompleted[instance(row)] ? endMs(row) || 0 : Infinity);
    if (startMs(row) < (firstStarted[owner] < 0 ? Infinity : startMs(firstStarted[owner]))) firstStarted[owner] = row;
  }
  let checked = 0;
  for (const [child, list] of parents.entries()) {
    if (!list || anyRow[child] < 0) continue;
    checked++;
    const row = firstStarted[child];
    const parent = list.find((each) => Number.isNaN(doneMs[each]) || (row >= 0 && startMs(row) < doneMs[each]));
    if (parent === undefined) continue;
    const [name, parentName] = [labels[child], labels[parent]];
    fault(row < 0 ? anyRow[child] : row, () =>
      Number.isNaN(doneMs[parent])
        ? `${name} depends on ${parentName}, which is not in the file`
        : doneMs[parent] === Infinity
          ? `${name} starts, though ${parentName} never completed`
          : `${name} starts ${formatNumber((doneMs[parent] - startMs(row)) / 1000)} s before ${parentName} ends`,
    );
  }
  return checked;
}

function checkCycles({ count, job, task }: InstanceTable, fault: Fault): number {
  let checked = 0;
  for (const column of [job, task]) {
    const { labels, parents } = column;
    const edges = noEdges();
    for (const [child, list] of parents.entries())
      for (const parent of list ?? []) link(edges, child, parent, parent + 1);
    const rows = firstRows(column, count);
    checked += edges.count;
    withoutCycles(labels.length, edges, (code) =>
      fault(rows[code], () => `${labels[code]} depends on itself, through its parents`),
    );
  }
  return checked;
}
