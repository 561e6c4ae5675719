import type { Cell } from '@cloudtick/workload';

/** Every row of a file is held in memory, with its names in maps that hold little more than this. */
export const MOST_ROWS = 16_000_000;

export const RESOURCES = ['cpu', 'memory', 'gpu', 'disk'] as const;
export type Resource = (typeof RESOURCES)[number];

/** The units are those of the paper's table. */
export const RESOURCE_NAMES: Record<Resource, { label: string; unit: string }> = {
  cpu: { label: 'CPU', unit: 'cores' },
  memory: { label: 'Memory', unit: 'MB' },
  gpu: { label: 'GPU', unit: 'GPUs' },
  disk: { label: 'Disk', unit: 'GB' },
};

export function byResource<T>(make: (resource: Resource) => T): Record<Resource, T> {
  return { cpu: make('cpu'), memory: make('memory'), gpu: make('gpu'), disk: make('disk') };
}

/** A column of names. Each row has a position among them, or -1. */
export interface Labelled {
  labels: string[];
  code: Cell;
}

/** VMs or hosts. A capacity that is not known is NaN. */
export interface MachineColumn extends Labelled {
  capacity: Record<Resource, Cell>;
}

/** Jobs or tasks, with the positions of each one's parents. */
export interface LinkedColumn extends Labelled {
  parents: (number[] | undefined)[];
}

/** What became of a workload, a row for each stretch that an instance ran or failed to: from a run, or from a file. */
export interface InstanceTable {
  count: number;
  /** The Unix time that the times count from. A time that never came is NaN. */
  originMs: number;
  job: LinkedColumn;
  task: LinkedColumn;
  /** The same for all the rows of one instance, and below `count`. */
  instance: Cell;
  jobType: Labelled;
  taskType: Labelled;
  status: Labelled;
  priority: Cell;
  submitMs: Cell;
  startMs: Cell;
  endMs: Cell;
  required: Record<Resource, Cell>;
  /** The mean over the row's time. */
  used: Record<Resource, Cell>;
  vm: MachineColumn;
  host: MachineColumn;
  /** The most that the datacenters had at once, where that is known. */
  capacity: Partial<Record<Resource, number>>;
}

/** The last time in the table. */
export function endOf({ count, startMs, endMs }: InstanceTable): number {
  let lastMs = 0;
  for (let row = 0; row < count; row++) lastMs = Math.max(lastMs, endMs(row) || startMs(row) || 0);
  return lastMs;
}

/** The first row of each label. */
export function firstRows({ labels, code }: Labelled, count: number): Int32Array {
  const first = new Int32Array(labels.length).fill(-1);
  for (let row = count - 1; row >= 0; row--) first[code(row)] = row;
  return first;
}
