import type { History } from '../forecaster.ts';
import type { Device } from '../onnx/session.ts';

export const MOST_STEPS_AHEAD = 1000;

/** Asks what follows row `origin`. Later rows of the history may exist, and are not read. */
export interface Query {
  history: History;
  origin: number;
}

/** For each query in turn, a value for each of the steps asked for. */
export interface Estimates {
  median: Float64Array;
  /** The size of error to expect, from a model that knows it. */
  spread?: Float64Array;
  /** Whether to lean towards the last value while that does better. Baselines and users' models are left as they are. */
  hedged?: boolean;
  /** The 90% quantile, from a model that wants its own used. NaN where it has none. */
  upper?: Float64Array;
}

/** Any model, ready to answer a batch. */
export interface Model {
  predict(queries: Query[]): Promise<Estimates>;
  close(): Promise<void>;
}

export interface Serving {
  /** The steps ahead that are wanted, rising. */
  steps: number[];
  stepMs: number;
  device: Device;
}

/** Every step up to the horizon. */
export function stepsUpTo(horizon: number): number[] {
  return Array.from({ length: horizon }, (_, step) => step + 1);
}
