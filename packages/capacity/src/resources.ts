/** Whole numbers, so that capacity never drifts. */
export interface Resources {
  cpuMillis: number;
  memoryMib: number;
  gpuMillis: number;
  diskMib: number;
}

/** Resources as columns, as in the Tasks, Requests and Nodes tables. A missing column is all zeros. */
export interface ResourceColumns {
  cpuMillis: Int32Array;
  memoryMib?: Int32Array;
  gpuMillis?: Int32Array;
  diskMib?: Int32Array;
}

export function resources(cpuMillis = 0, memoryMib = 0, gpuMillis = 0, diskMib = 0): Resources {
  return { cpuMillis, memoryMib, gpuMillis, diskMib };
}

export function fits(needs: Resources, room: Resources): boolean {
  return (
    needs.cpuMillis <= room.cpuMillis &&
    needs.memoryMib <= room.memoryMib &&
    needs.gpuMillis <= room.gpuMillis &&
    needs.diskMib <= room.diskMib
  );
}

export function isOverdrawn({ cpuMillis, memoryMib, gpuMillis, diskMib }: Resources): boolean {
  return (cpuMillis | memoryMib | gpuMillis | diskMib) < 0;
}

export function add(total: Resources, amounts: Resources): void {
  total.cpuMillis += amounts.cpuMillis;
  total.memoryMib += amounts.memoryMib;
  total.gpuMillis += amounts.gpuMillis;
  total.diskMib += amounts.diskMib;
}

export function subtract(total: Resources, amounts: Resources): void {
  total.cpuMillis -= amounts.cpuMillis;
  total.memoryMib -= amounts.memoryMib;
  total.gpuMillis -= amounts.gpuMillis;
  total.diskMib -= amounts.diskMib;
}

export function readResources(columns: ResourceColumns, row: number, into: Resources): void {
  into.cpuMillis = columns.cpuMillis[row];
  into.memoryMib = columns.memoryMib === undefined ? 0 : columns.memoryMib[row];
  into.gpuMillis = columns.gpuMillis === undefined ? 0 : columns.gpuMillis[row];
  into.diskMib = columns.diskMib === undefined ? 0 : columns.diskMib[row];
}

/** A column is added when it first has something other than 0 to hold. */
export function writeResources(amounts: Resources, columns: ResourceColumns, row: number): void {
  const { cpuMillis } = columns;
  cpuMillis[row] = amounts.cpuMillis;
  if (amounts.memoryMib !== 0) columns.memoryMib ??= new Int32Array(cpuMillis.length);
  if (amounts.gpuMillis !== 0) columns.gpuMillis ??= new Int32Array(cpuMillis.length);
  if (amounts.diskMib !== 0) columns.diskMib ??= new Int32Array(cpuMillis.length);
  if (columns.memoryMib !== undefined) columns.memoryMib[row] = amounts.memoryMib;
  if (columns.gpuMillis !== undefined) columns.gpuMillis[row] = amounts.gpuMillis;
  if (columns.diskMib !== undefined) columns.diskMib[row] = amounts.diskMib;
}

export function copyOf({ cpuMillis, memoryMib, gpuMillis, diskMib }: Resources): Resources {
  return resources(cpuMillis, memoryMib, gpuMillis, diskMib);
}

/** The largest share that `amounts` is of any one resource of `whole`. */
export function dominantShare(amounts: Resources, whole: Resources): number {
  return Math.max(
    amounts.cpuMillis / (whole.cpuMillis || 1),
    amounts.memoryMib / (whole.memoryMib || 1),
    amounts.gpuMillis / (whole.gpuMillis || 1),
    amounts.diskMib / (whole.diskMib || 1),
  );
}
