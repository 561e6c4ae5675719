import type { Cell } from '@cloudtick/workload';
import { LoadCurve } from '@cloudtick/workload/generator';
import type { InstanceTable } from './instance-table.ts';

/** The sum of `amount` over the rows that are running, as its mean in each step up to `untilMs`. */
export function meanOverTime(
  { count, startMs, endMs }: InstanceTable,
  amount: Cell,
  stepMs: number,
  untilMs: number,
): Float64Array {
  const curve = new LoadCurve(Math.ceil(untilMs / stepMs), stepMs);
  for (let row = 0; row < count; row++) {
    const firstMs = startMs(row);
    const lastMs = endMs(row);
    if (firstMs >= 0 && !(lastMs <= firstMs)) curve.add(firstMs, lastMs || untilMs, amount(row) || 0);
  }
  return curve.means();
}
