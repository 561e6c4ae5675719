/** What describes a task to a scheduling policy, and is read by no one else. */
export interface Tags {
  /** 1 is the highest. */
  priority: number;
  user: number;
  jobType: number;
  /** The estimated length of the longest chain of work that starts with the task; 0 without dependencies. */
  pathMs: number;
  qos: readonly number[];
  /** Whether the instance has started before, and failed or lost its machine. */
  isRetry: boolean;
}

export const DEFAULT_TAGS: Tags = { priority: 3, user: 0, jobType: 0, pathMs: 0, qos: [], isRetry: false };

/** Tags as columns, as in the Tasks and Requests tables. */
export interface TagColumns {
  priority?: Int32Array;
  user?: Int32Array;
  jobType?: Int32Array;
  pathMs?: Float64Array;
  qos: Float64Array[];
  isRetry?: Int32Array;
}

export function hasTags({ priority, user, jobType, pathMs, qos, isRetry }: TagColumns): boolean {
  return (priority ?? user ?? jobType ?? pathMs ?? isRetry) !== undefined || qos.length > 0;
}

export function readTags({ priority, user, jobType, pathMs, qos, isRetry }: TagColumns, row: number): Tags {
  return {
    priority: priority?.[row] ?? DEFAULT_TAGS.priority,
    user: user?.[row] ?? DEFAULT_TAGS.user,
    jobType: jobType?.[row] ?? DEFAULT_TAGS.jobType,
    pathMs: pathMs?.[row] ?? DEFAULT_TAGS.pathMs,
    qos: qos.length > 0 ? qos.map((column) => column[row]) : DEFAULT_TAGS.qos,
    isRetry: isRetry?.[row] === 1,
  };
}

/** A column is added, with room for `room` rows, when it first has something other than the default to hold. */
export function writeTags(tags: Tags, columns: TagColumns, row: number, room: number): void {
  if (tags.priority !== DEFAULT_TAGS.priority) columns.priority ??= new Int32Array(room).fill(DEFAULT_TAGS.priority);
  if (tags.user !== DEFAULT_TAGS.user) columns.user ??= new Int32Array(room);
  if (tags.jobType !== DEFAULT_TAGS.jobType) columns.jobType ??= new Int32Array(room);
  if (tags.pathMs !== DEFAULT_TAGS.pathMs) columns.pathMs ??= new Float64Array(room);
  if (tags.isRetry) columns.isRetry ??= new Int32Array(room);
  if (columns.priority) columns.priority[row] = tags.priority;
  if (columns.user) columns.user[row] = tags.user;
  if (columns.jobType) columns.jobType[row] = tags.jobType;
  if (columns.pathMs) columns.pathMs[row] = tags.pathMs;
  if (columns.isRetry) columns.isRetry[row] = Number(tags.isRetry);
  for (let dimension = 0; dimension < tags.qos.length; dimension++) {
    columns.qos[dimension] ??= new Float64Array(room);
    columns.qos[dimension][row] = tags.qos[dimension];
  }
}
