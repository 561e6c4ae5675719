import type { Random } from '@cloudtick/kernel';
import * as z from 'zod';
import { DISTANCE_FEATURES, LAGS } from '../features/relative.ts';
import { defineLearner } from '../forecaster.ts';
import { type Examples, residualsOf } from '../linear/regression.ts';
import { networkHead } from '../lstm/head.ts';
import { Network, OUTPUTS } from '../lstm/network.ts';
import { trainNetwork } from '../lstm/train.ts';
import type { Head } from '../onnx/graph.ts';
import { linearHead, sumOfHeads } from '../onnx/heads.ts';
import { linearStart, logSpread, rowsParam, trainRelative } from './relative-model.ts';

/** Reading three values a step covers the same past in a third of the time. */
const STEP_WIDTH = 3;
const DENSE_UNITS = 32;
/** Inputs go through tanh(x * this), so that one spike cannot saturate the gates. */
const SQUASH = 0.3;

const params = z.strictObject({
  units: z.int().min(1).max(256).default(16).describe('LSTM cells.'),
  epochs: z.int().min(1).max(1000).default(16).describe('The most passes over the examples.'),
  rate: z.number().gt(0).max(1).default(0.005).describe('The learning rate.'),
  rows: rowsParam,
});

export const lstm = defineLearner({
  name: 'lstm',
  description: 'An LSTM over the latest values, joined with rolling statistics and earlier cycles.',
  params,
  shareable: true,
  train: (settings, training) =>
    trainRelative('lstm', training, settings.rows, (examples, random) => fitLstm(examples, settings, random)),
});

/** The network learns what a linear model leaves, and how large its own errors are. */
function fitLstm(examples: Examples, { units, epochs, rate }: z.output<typeof params>, random: Random): Head {
  const start = linearStart(examples);
  const width = DISTANCE_FEATURES;
  const inputs = new Float32Array(examples.targets.length * width).map((_, at) =>
    Math.tanh(SQUASH * examples.inputs[Math.floor(at / width) * examples.width + (at % width)]),
  );
  const shape = { steps: LAGS / STEP_WIDTH, stepWidth: STEP_WIDTH, width, units, denseUnits: DENSE_UNITS };
  const network = new Network(shape, random);
  trainNetwork(
    network,
    { inputs, width, targets: residualsOf(start, examples) },
    { epochs, rate, random, spreadOf: logSpread },
  );
  return sumOfHeads(linearHead(start, examples.width, OUTPUTS), (graph, rows) => {
    const squashed = graph.op('Tanh', [graph.op('Mul', [graph.slice(rows, 0, width), graph.floats([SQUASH])])]);
    return networkHead(network)(graph, squashed);
  });
}
