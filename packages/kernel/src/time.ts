export const SECOND_MS = 1000;
export const MINUTE_MS = 60_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;
export const WEEK_MS = 604_800_000;

/** The time of something that is not due at all. */
export const NEVER = Infinity;
/** The time of something that has yet to happen. */
export const NOT_YET = -1;

/** The first multiple of `periodMs` after `nowMs`. */
export function nextMultiple(nowMs: number, periodMs: number): number {
  return (Math.floor(nowMs / periodMs) + 1) * periodMs;
}

/** The same whole time, in the form that V8 stores inside a record instead of in a box beside it. */
export function unboxed(timeMs: number): number {
  return Math.floor(timeMs);
}
