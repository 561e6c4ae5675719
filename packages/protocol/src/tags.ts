/** The optional columns that describe a task to a scheduling policy, and that no one else reads. */
export interface Tags {
  priority?: Int32Array;
  user?: Int32Array;
  jobType?: Int32Array;
  pathMs?: Float64Array;
  qos: Float64Array[];
}

/** For a table that starts with none. Naming each keeps the table's shape the same when one appears. */
export function noTags(): Tags {
  return { priority: undefined, user: undefined, jobType: undefined, pathMs: undefined, qos: [] };
}

/** Copies one row's tags. A column that `to` lacks is added, with room for `room` rows. */
export function copyTags(from: Tags, fromRow: number, to: Tags, toRow: number, room: number): void {
  if (from.priority) {
    to.priority ??= new Int32Array(room);
    to.priority[toRow] = from.priority[fromRow];
  }
  if (from.user) {
    to.user ??= new Int32Array(room);
    to.user[toRow] = from.user[fromRow];
  }
  if (from.jobType) {
    to.jobType ??= new Int32Array(room);
    to.jobType[toRow] = from.jobType[fromRow];
  }
  if (from.pathMs) {
    to.pathMs ??= new Float64Array(room);
    to.pathMs[toRow] = from.pathMs[fromRow];
  }
  for (let dimension = 0; dimension < from.qos.length; dimension++) {
    to.qos[dimension] ??= new Float64Array(room);
    to.qos[dimension][toRow] = from.qos[dimension][fromRow];
  }
}
