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

/** The coming steps, the next one first. Without `upper`, the 90% quantile is worked out from past errors. */
export type Prediction = ArrayLike<number> | { median: ArrayLike<number>; upper?: ArrayLike<number> };

export interface Forecaster {
  /** Called once per step, with a longer history each time. */
  forecast(history: History): Prediction | Promise<Prediction>;
  close?(): Promise<void>;
}

export interface ForecastingContext {
  /** How many steps ahead. */
  horizon: number;
  /** Where to keep whatever must outlive a restart. */
  state: State;
}

/** A model that is a rule: it looks at one series and says what comes next. Plug-ins are of this kind. */
export interface ForecasterDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  create(params: z.output<Params>, context: ForecastingContext): Forecaster;
}

export interface Training {
  /** One series, or several that are to share the model. */
  histories: History[];
  /** The steps ahead that are wanted, rising. */
  steps: number[];
  seed: number;
  /** The files that the scenario names. */
  files: Record<string, Uint8Array>;
}

/** What training gives, as plain data: an ONNX file, or only the name of a rule that does better. */
export interface Trained {
  model: string;
  onnx?: Uint8Array;
  /** The input length of a file that does not state its own. */
  lags?: number;
  /** How the model came about, for people. */
  note?: string;
}

/** A model that is trained from time to time, and served from ONNX in between. */
export interface LearnerDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  /** Whether it makes sense for one model to serve several series. */
  shareable?: boolean;
  /** It was trained elsewhere, so it is ready at once and never retrained. */
  pretrained?: boolean;
  train(params: z.output<Params>, training: Training): Promise<Trained>;
}

export type ModelDefinition = ForecasterDefinition | LearnerDefinition;

export function defineForecaster<Params extends z.ZodObject>(
  definition: ForecasterDefinition<Params>,
): ForecasterDefinition<Params> {
  return definition;
}

export function defineLearner<Params extends z.ZodObject>(
  definition: LearnerDefinition<Params>,
): LearnerDefinition<Params> {
  return definition;
}
