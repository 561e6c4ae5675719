import { DAY_MS, HOUR_MS } from '@cloudtick/kernel';
import { dateOf, phaseOf, weekdayOf } from './calendar.ts';
import { type FeatureSet, seasonalRow, stepsIn } from './feature-set.ts';

export interface PaperSettings {
  /** Values outside these fences are outliers. */
  low: number;
  high: number;
  center: number;
  unit: number;
}

/** Equation 1 of CloudyGUI: the calendar, the hourly means an hour and a day back, and the mean of three hours. */
export function paperFeatures({ low, high, center, unit }: PaperSettings): FeatureSet {
  /** Interpolating over an outlier would need later values, so here it is just left out. */
  function cleanMean(values: Float64Array, lastRow: number, rows: number): number {
    const last = Math.max(0, lastRow);
    let sum = 0;
    let count = 0;
    for (let row = Math.max(0, last - rows + 1); row <= last; row++) {
      if (values[row] < low || values[row] > high) continue;
      sum += values[row];
      count++;
    }
    return ((count > 0 ? sum / count : Math.max(low, Math.min(high, values[last]))) - center) / unit;
  }

  return {
    names: ['hour', 'day_of_week', 'day_of_year', 'month', 'lag_1h', 'lag_24h', 'mean_3h'],
    write({ values, stepMs, originMs }, origin, ahead, inputs, offset, frame) {
      const targetMs = originMs + (origin + ahead) * stepMs;
      const { dayOfYear, month } = dateOf(targetMs);
      const hour = stepsIn(HOUR_MS, stepMs);
      frame.level = center;
      frame.scale = unit;
      inputs[offset] = Math.floor(24 * phaseOf(targetMs, DAY_MS) + 1e-6);
      inputs[offset + 1] = weekdayOf(targetMs);
      inputs[offset + 2] = dayOfYear;
      inputs[offset + 3] = month;
      inputs[offset + 4] = cleanMean(values, Math.min(origin, origin + ahead - hour), hour);
      inputs[offset + 5] = cleanMean(values, seasonalRow(origin, ahead, stepsIn(DAY_MS, stepMs)), hour);
      inputs[offset + 6] = cleanMean(values, origin, stepsIn(3 * HOUR_MS, stepMs));
    },
  };
}
