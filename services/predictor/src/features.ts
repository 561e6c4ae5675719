import { DAY_MS } from '@cloudtick/kernel';
import type { History } from './forecaster.ts';

const LAGS = 12;
export const FEATURES = LAGS + 5;

/** Writes what is known at row `origin` about the row `ahead` later, as differences from the value at `origin`. */
export function writeFeatures(
  { values, stepMs, originMs }: History,
  origin: number,
  ahead: number,
  row: Float32Array,
): void {
  const at = (index: number) => values[Math.max(0, Math.min(origin, index))];
  const level = values[origin];
  const day = Math.round(DAY_MS / stepMs);
  const days = (originMs + (origin + ahead) * stepMs) / DAY_MS;
  for (let lag = 0; lag < LAGS; lag++) row[lag] = at(origin - lag - 1) - level;
  row[LAGS] = level;
  row[LAGS + 1] = at(origin + ahead - day) - level;
  row[LAGS + 2] = at(origin + ahead - day) - at(origin - day);
  row[LAGS + 3] = days - Math.floor(days);
  row[LAGS + 4] = Math.floor(days) % 7;
}
