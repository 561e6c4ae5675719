import type { FeatureSpec } from '../features/spec.ts';
import type { Trained, Training } from '../forecaster.ts';
import { exportModel, type ModelDescription } from '../onnx/export.ts';
import type { Head } from '../onnx/graph.ts';

export interface DirectModel {
  model: string;
  features: FeatureSpec;
  outputs: ModelDescription['outputs'];
  /** Whether a step may be served by the fit for a nearby one. The features are still its own. */
  borrows: boolean;
  fit(ahead: number): Head;
}

/** Forecasts each step ahead directly from the present, not from the steps before it. */
export async function trainDirect(
  { histories, steps }: Training,
  { borrows, fit, ...facts }: DirectModel,
): Promise<Trained> {
  const anchors = borrows ? anchorsOf(steps) : steps;
  const distance = (anchor: number, ahead: number) => Math.max(anchor / ahead, ahead / anchor);
  const nearest = steps.map((ahead) =>
    anchors.reduce((best, anchor) => (distance(anchor, ahead) < distance(best, ahead) ? anchor : best)),
  );
  const parts = anchors.map((anchor) => ({
    head: fit(anchor),
    steps: nearest.filter((each) => each === anchor).length,
  }));
  return { model: facts.model, onnx: await exportModel({ ...facts, stepMs: histories[0].stepMs, steps }, parts) };
}

/** The last step, a third of it, and so on: training time grows with the logarithm of the horizon. */
function anchorsOf(steps: number[]): number[] {
  const anchors = [steps[steps.length - 1]];
  for (const ahead of steps.toReversed()) {
    if (3 * ahead <= anchors[0] || (ahead === steps[0] && ahead < anchors[0])) anchors.unshift(ahead);
  }
  return anchors;
}
