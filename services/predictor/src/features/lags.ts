import { DAY_MS } from '@cloudtick/kernel';
import { phaseOf } from './calendar.ts';
import { type FeatureSet, seasonalRow, stepsIn } from './feature-set.ts';

export interface LagSettings {
  /** How many values are read, the latest included. */
  lags: number;
  center: number;
  unit: number;
  /** The periods of the calendar's sine waves. */
  wavesMs: number[];
}

/** A center and a unit that bring a series of any magnitude near 1, where 32-bit floats are at their best. */
export function centerAndUnit(values: Float64Array): { center: number; unit: number } {
  const center = values.reduce((sum, value) => sum + value / values.length, 0);
  const unit = values.reduce((sum, value) => sum + Math.abs(value - center) / values.length, 0);
  return { center, unit: Math.max(unit, 1e-9 * Math.abs(center)) || 1 };
}

/** For linear models: the latest value, earlier ones as distances from it, and waves at the origin's time. */
export function lagFeatures({ lags, center, unit, wavesMs }: LagSettings): FeatureSet {
  return {
    names: [
      'level',
      ...Array.from({ length: lags - 1 }, (_, lag) => `lag_${lag + 1}`),
      'day_before_target',
      'day_before_origin',
      ...wavesMs.flatMap((periodMs) => [`sin_${periodMs}ms`, `cos_${periodMs}ms`]),
    ],
    write({ values, stepMs, originMs }, origin, ahead, inputs, offset, frame) {
      const level = values[origin];
      // Before the series starts there is nothing to add, so the latest value stands in.
      const distance = (row: number) => (row < 0 ? 0 : (values[row] - level) / unit);
      const dayBefore = seasonalRow(origin, ahead, stepsIn(DAY_MS, stepMs));
      let at = offset;
      frame.level = level;
      frame.scale = unit;
      inputs[at++] = (level - center) / unit;
      for (let lag = 1; lag < lags; lag++) inputs[at++] = distance(Math.max(0, origin - lag));
      inputs[at++] = distance(dayBefore);
      inputs[at++] = distance(dayBefore - ahead);
      for (const periodMs of wavesMs) {
        const angle = 2 * Math.PI * phaseOf(originMs + origin * stepMs, periodMs);
        inputs[at++] = Math.sin(angle);
        inputs[at++] = Math.cos(angle);
      }
    },
  };
}
