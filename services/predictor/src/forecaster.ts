import type { State } from '@cloudtick/kernel';
import type { Policy } from '@cloudtick/scenario';
import type * as z from 'zod';

/** A series on a regular grid, up to the present. */
export interface History {
  values: Float64Array;
  stepMs: number;
  /** The Unix time of `values[0]`. */
  originMs: number;
}

/** The coming steps, the next one first. */
export interface Prediction {
  median: Float64Array;
  /** The 90% quantile. */
  upper: Float64Array;
}

export interface Forecaster {
  /** Called once per step, with a history one value longer each time. It trains when it sees fit. */
  forecast(history: History): Prediction | Promise<Prediction>;
  close?(): Promise<void>;
}

export interface ForecastingContext {
  /** How many steps ahead. */
  horizon: number;
  /** Where to keep whatever must outlive a restart. */
  state: State;
}

export interface ForecasterDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  create(params: z.output<Params>, context: ForecastingContext): Forecaster;
}

export function defineForecaster<Params extends z.ZodObject>(
  definition: ForecasterDefinition<Params>,
): ForecasterDefinition<Params> {
  return definition;
}
