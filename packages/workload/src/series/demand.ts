import { InputError, SECOND_MS, sliceRows } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import type { DemandUnit } from '@cloudtick/scenario';

/** The series as a rate: requests per second, or cores. */
export function asDemand(series: Series, unit: DemandUnit, file: string): Series {
  const { timeMs, value, stepMs, count } = series;
  const negative = value.findIndex((amount) => amount < 0);
  if (negative >= 0) {
    const when = new Date(series.originMs + timeMs[negative]).toISOString();
    throw new InputError(file, `demand is negative (${value[negative]}) at ${when}`);
  }
  if (unit === 'count') return { ...series, value: value.map((requests) => (requests * SECOND_MS) / stepMs) };
  if (unit === 'millicores') return { ...series, value: value.map((millicores) => millicores / 1000) };
  if (unit !== 'counter') return series;
  const rates = value.subarray(1).map((total, row) => {
    // A counter that falls has restarted from zero.
    const increase = total >= value[row] ? total - value[row] : total;
    return (increase * SECOND_MS) / (timeMs[row + 1] - timeMs[row]);
  });
  return { ...sliceRows(series, 0, count - 1), value: rates, endMs: timeMs[count - 1] };
}
