import type { History } from '../forecaster.ts';

/** A model's output `y` stands for the value `level + scale * y`. */
export interface Frame {
  level: number;
  scale: number;
}

/** Turns a series into a model's inputs. */
export interface FeatureSet {
  names: string[];
  /**
   * Writes, from `inputs[offset]` on, what is known at row `origin` about the row `ahead` later, and
   * sets `frame`. It never reads past `origin`.
   */
  write(history: History, origin: number, ahead: number, inputs: Float32Array, offset: number, frame: Frame): void;
}

/** How many steps make up `periodMs`; at least 1. */
export function stepsIn(periodMs: number, stepMs: number): number {
  return Math.max(1, Math.round(periodMs / stepMs));
}

/** The latest row that is a whole number of periods before the target and is known at `origin`. */
export function seasonalRow(origin: number, ahead: number, period: number): number {
  return origin + ahead - period * Math.ceil(ahead / period);
}
