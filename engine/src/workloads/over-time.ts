import type { Cell } from '@cloudtick/workload';
import type { InstanceTable } from './instance-table.ts';

/** The sum of `amount` over the rows that are running, as its mean in each step up to `untilMs`. */
export function meanOverTime(
  { count, startMs, endMs }: InstanceTable,
  amount: Cell,
  stepMs: number,
  untilMs: number,
): Float64Array {
  const steps = Math.ceil(untilMs / stepMs);
  const changes = new Float64Array(steps + 2);
  const change = (timeMs: number, by: number) => {
    const step = Math.floor(timeMs / stepMs);
    const late = timeMs / stepMs - step;
    changes[step] += by * (1 - late);
    changes[step + 1] += by * late;
  };
  for (let row = 0; row < count; row++) {
    const lastMs = Number.isNaN(endMs(row)) ? untilMs : endMs(row);
    if (!(startMs(row) < lastMs)) continue;
    change(startMs(row), amount(row) || 0);
    change(lastMs, -amount(row) || 0);
  }
  let level = 0;
  return changes.subarray(0, steps).map((by) => {
    level += by;
    // What has all been taken away again leaves a rounding error.
    return level < 1e-6 ? 0 : level;
  });
}
