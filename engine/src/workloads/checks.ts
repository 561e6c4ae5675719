import { sortedRows } from '@cloudtick/kernel';
import { formatNumber } from '@cloudtick/results';
import type { Cell } from '@cloudtick/workload';
import { withoutCycles } from '@cloudtick/workload/generator';
import {
  firstRows,
  type InstanceTable,
  type Labelled,
  type LinkedColumn,
  RESOURCE_NAMES,
  RESOURCES,
  type Resource,
} from './instance-table.ts';

const MOST_EXAMPLES = 3;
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
  const { vm, host, job, task, capacity } = table;
  const timeline = timelineOf(table);
  const pool = { labels: ['the datacenter'], code: () => 0 };
  const overfull = (machines: Labelled, sizeOf: (resource: Resource) => Cell) => (fault: Fault) =>
    checkCapacity(table, timeline, machines, sizeOf, fault);
  const hasPool = Object.values(capacity).some((size) => size !== undefined);
  const rules: [Check['kind'], string, (fault: Fault) => number][] = [
    ['capacity', 'No VM is ever over capacity', overfull(vm, (resource) => vm.capacity[resource])],
    ['capacity', 'No host is ever over capacity', overfull(host, (resource) => host.capacity[resource])],
    ['capacity', 'The VMs at work on a host fit on it', (fault) => checkVmsOnHosts(table, timeline, fault)],
    [
      'capacity',
      'The whole pool is never over capacity',
      hasPool ? overfull(pool, (resource) => () => capacity[resource] ?? Number.NaN) : () => 0,
    ],
    ['capacity', 'No instance uses more than it asked for', (fault) => checkUsage(table, fault)],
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
  const rows: number[] = [];
  for (let row = 0; row < count; row++) if (startMs(row) >= 0 && !(endMs(row) <= startMs(row))) rows.push(row);
  const events = [...rows.filter((row) => endMs(row) >= 0).map((row) => ~row), ...rows];
  const timesMs = Float64Array.from(events, (event) => (event < 0 ? endMs(~event) : startMs(event)));
  return sortedRows(timesMs).map((at) => events[at]);
}

/** Whole numbers, so that sums are exact. Rounding down forgives a file's own rounding. */
function thousandths(amount: number): number {
  return Math.floor(1000 * amount + 1e-6);
}

function excess(what: string, resource: Resource, amount: number, size: number): string {
  const { label, unit } = RESOURCE_NAMES[resource];
  return `${what} ${amount / 1000} ${unit} of ${label}, and has ${formatNumber(size)}`;
}

function checkCapacity(
  { required }: InstanceTable,
  timeline: Int32Array,
  { labels, code }: Labelled,
  sizeOf: (resource: Resource) => Cell,
  fault: Fault,
): number {
  const tallies = RESOURCES.map((resource) => ({
    resource,
    size: sizeOf(resource),
    held: new Float64Array(labels.length),
  }));
  let checked = 0;
  for (const event of timeline) {
    const row = event < 0 ? ~event : event;
    const machine = code(row);
    if (machine < 0) continue;
    for (const { resource, held } of tallies) {
      held[machine] += (event < 0 ? -1 : 1) * (thousandths(required[resource](row)) || 0);
    }
    if (event < 0) continue;
    checked++;
    const over = tallies.find(({ held, size }) => held[machine] > thousandths(size(row)));
    if (over) fault(row, () => excess(`${labels[machine]} holds`, over.resource, over.held[machine], over.size(row)));
  }
  return checked;
}

/** A file does not say when a VM came and went, but it is surely on a host while an instance runs in it there. */
function checkVmsOnHosts(table: InstanceTable, timeline: Int32Array, fault: Fault): number {
  const { vm, host } = table;
  const atWork = new Map<number, { instances: number; row: number }>();
  const changes: number[] = [];
  for (const event of timeline) {
    const row = event < 0 ? ~event : event;
    if (vm.code(row) < 0 || host.code(row) < 0) continue;
    const key = vm.code(row) * host.labels.length + host.code(row);
    const stay = atWork.get(key) ?? { instances: 0, row };
    if (stay.instances === 0) changes.push(row);
    stay.instances += event < 0 ? -1 : 1;
    atWork.set(key, stay);
    if (stay.instances > 0) continue;
    changes.push(~stay.row);
    atWork.delete(key);
  }
  const asTenants = { ...table, required: vm.capacity };
  return checkCapacity(asTenants, Int32Array.from(changes), host, (resource) => host.capacity[resource], fault);
}

function checkUsage({ count, required, used }: InstanceTable, fault: Fault): number {
  for (let row = 0; row < count; row++) {
    const resource = RESOURCES.find(
      (each) => used[each](row) < 0 || !(thousandths(used[each](row) || 0) <= thousandths(required[each](row) || 0)),
    );
    if (resource)
      fault(row, () => excess('it uses', resource, thousandths(used[resource](row)), required[resource](row)));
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
    const parent = Int32Array.from(parents.flatMap((list) => list ?? []));
    const child = Int32Array.from(parents.flatMap((list, code) => list?.map(() => code) ?? []));
    const rows = firstRows(column, count);
    checked += child.length;
    withoutCycles(labels.length, { count: child.length, child, parent }, (code) =>
      fault(rows[code], () => `${labels[code]} depends on itself, through its parents`),
    );
  }
  return checked;
}
