/** A resource vector is four whole numbers in a row: millicores, MiB, thousandths of a GPU, MiB. */
export const CPU = 0;
export const MEMORY = 1;
export const GPU = 2;
export const DISK = 3;
export const RESOURCES = 4;

/** Columns of resource amounts, as in the Tasks, Requests and Nodes tables. */
export interface ResourceColumns {
  cpuMillis: Int32Array;
  memoryMib?: Int32Array;
  gpuMillis?: Int32Array;
  diskMib?: Int32Array;
}

/** Copies one row of `columns` into vector number `index` of `vectors`. */
export function loadVector(vectors: Int32Array, index: number, columns: ResourceColumns, row: number): void {
  const at = index * RESOURCES;
  vectors[at + CPU] = columns.cpuMillis[row];
  vectors[at + MEMORY] = columns.memoryMib ? columns.memoryMib[row] : 0;
  vectors[at + GPU] = columns.gpuMillis ? columns.gpuMillis[row] : 0;
  vectors[at + DISK] = columns.diskMib ? columns.diskMib[row] : 0;
}

/** The reverse of `loadVector`. A column is added when it first has something other than 0 to hold. */
export function storeVector(vectors: Int32Array, index: number, columns: ResourceColumns, row: number): void {
  const at = index * RESOURCES;
  columns.cpuMillis[row] = vectors[at + CPU];
  if (vectors[at + MEMORY] !== 0) columns.memoryMib ??= new Int32Array(columns.cpuMillis.length);
  if (vectors[at + GPU] !== 0) columns.gpuMillis ??= new Int32Array(columns.cpuMillis.length);
  if (vectors[at + DISK] !== 0) columns.diskMib ??= new Int32Array(columns.cpuMillis.length);
  if (columns.memoryMib) columns.memoryMib[row] = vectors[at + MEMORY];
  if (columns.gpuMillis) columns.gpuMillis[row] = vectors[at + GPU];
  if (columns.diskMib) columns.diskMib[row] = vectors[at + DISK];
}

/** Whether vector number `need` of `needs` is within vector number `room` of `rooms` in every resource. */
export function fits(needs: Int32Array, need: number, rooms: Int32Array, room: number): boolean {
  const n = need * RESOURCES;
  const r = room * RESOURCES;
  // A shortfall in any resource sets the sign bit.
  return (
    ((rooms[r] - needs[n]) |
      (rooms[r + 1] - needs[n + 1]) |
      (rooms[r + 2] - needs[n + 2]) |
      (rooms[r + 3] - needs[n + 3])) >=
    0
  );
}

/** Adds vector number `amount` of `amounts`, times `sign`, to vector number `total` of `totals`. */
export function addVector(totals: Int32Array, total: number, amounts: Int32Array, amount: number, sign: number): void {
  const t = total * RESOURCES;
  const a = amount * RESOURCES;
  totals[t] += sign * amounts[a];
  totals[t + 1] += sign * amounts[a + 1];
  totals[t + 2] += sign * amounts[a + 2];
  totals[t + 3] += sign * amounts[a + 3];
}
