import { InputError, SECOND_MS } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import type { DemandUnit } from '@cloudtick/scenario';
import { isoTime } from '../window.ts';
import { ratesOf } from './samples.ts';

/** The series as a rate: requests per second, or cores. A `count` is of the requests in `sampleMs`. */
export function asDemand(series: Series, unit: DemandUnit, file: string, sampleMs = series.stepMs): Series {
  const { timeMs, value } = series;
  const negative = value.findIndex((amount) => amount < 0);
  if (negative >= 0)
    throw new InputError(
      file,
      `demand is negative (${value[negative]}) at ${isoTime(series.originMs + timeMs[negative])}`,
    );
  if (unit === 'count') return { ...series, value: value.map((requests) => (requests * SECOND_MS) / sampleMs) };
  if (unit === 'millicores') return { ...series, value: value.map((millicores) => millicores / 1000) };
  return unit === 'counter' ? { ...series, ...ratesOf(series, series.stepMs) } : series;
}
