import type { Random } from '@cloudtick/kernel';
import { heldOutRows } from '../features/examples.ts';
import type { Examples } from '../linear/regression.ts';
import { type Network, OUTPUTS } from './network.ts';

const BATCH_ROWS = 32;
const PATIENCE_EPOCHS = 4;
const WEIGHT_DECAY = 0.1;
/** Errors under this count as squared, so that the slope fades near a perfect fit. */
const SOFTNESS = 0.3;
/** How much the second output counts beside the first. */
const SPREAD_WEIGHT = 0.3;

export interface Descent {
  epochs: number;
  rate: number;
  random: Random;
  /** What the second output should be, given the first one's error. */
  spreadOf(error: number): number;
}

/**
 * Fits the first output to the targets by absolute error, with AdamW. The network is left with a
 * running mean of its weights, as of the epoch in which that did best on held-out rows.
 */
export function trainNetwork(network: Network, { inputs, width, targets }: Examples, descent: Descent): void {
  const { epochs, rate, random, spreadOf } = descent;
  const weights = network.weights.all;
  const heldOut = heldOutRows(targets.length, 1, 8);
  const order = Int32Array.from(heldOut.keys()).filter((row) => !heldOut[row]);
  const judges = Int32Array.from(heldOut.keys()).filter((row) => heldOut[row]);
  const step = adamW(weights, network.gradient.all, rate);
  const mean = weights.slice();
  const meanRate = Math.min(0.5, BATCH_ROWS / order.length);
  const slopes = new Float64Array(OUTPUTS);
  const best = { epoch: 0, cost: Infinity, weights: weights.slice() };

  for (let epoch = 0; epoch < epochs && epoch - best.epoch <= PATIENCE_EPOCHS; epoch++) {
    random.shuffle(order);
    for (let at = 0; at < order.length; at++) {
      const outputs = network.forward(inputs, order[at] * width);
      const error = outputs[0] - targets[order[at]];
      slopes[0] = Math.max(-1, Math.min(1, error / SOFTNESS));
      slopes[1] = SPREAD_WEIGHT * (outputs[1] - spreadOf(error));
      network.backward(slopes);
      if ((at + 1) % BATCH_ROWS !== 0 && at + 1 < order.length) continue;
      step();
      for (let each = 0; each < mean.length; each++) mean[each] += meanRate * (weights[each] - mean[each]);
    }
    const latest = weights.slice();
    weights.set(mean);
    const cost = judges.reduce((sum, row) => sum + Math.abs(network.forward(inputs, row * width)[0] - targets[row]), 0);
    if (cost < best.cost) Object.assign(best, { epoch, cost, weights: mean.slice() });
    weights.set(latest);
  }
  weights.set(best.weights);
}

/** Returns what takes one step down `gradient` and clears it. */
function adamW(weights: Float64Array, gradient: Float64Array, rate: number): () => void {
  const momentum = new Float64Array(weights.length);
  const variance = new Float64Array(weights.length);
  const filled = { momentum: 0, variance: 0 };
  return () => {
    filled.momentum += 0.1 * (1 - filled.momentum);
    filled.variance += 0.01 * (1 - filled.variance);
    const size = (rate * Math.sqrt(filled.variance)) / filled.momentum;
    for (let at = 0; at < weights.length; at++) {
      momentum[at] += 0.1 * (gradient[at] - momentum[at]);
      variance[at] += 0.01 * (gradient[at] * gradient[at] - variance[at]);
      weights[at] -= (size * momentum[at]) / (Math.sqrt(variance[at]) + 1e-6) + rate * WEIGHT_DECAY * weights[at];
    }
    gradient.fill(0);
  };
}
