import { type Head, int, ints } from '../onnx/graph.ts';
import { GATES, type Network, OUTPUTS } from './network.ts';

/** The network as ONNX operations, for rows of its own width. */
export function networkHead({ shape, weights }: Network): Head {
  const { steps, stepWidth, units, denseUnits } = shape;
  const sources = stepWidth + units + 1;
  /** ONNX wants them by gate, then unit, then source. */
  const recurrent = (first: number, count: number) =>
    new Float64Array(GATES * units * count).map((_, at) => {
      const row = Math.floor(at / count);
      return weights.recurrent[((row % units) * sources + first + (at % count)) * GATES + Math.floor(row / units)];
    });

  return (graph, rows) => {
    const byRow = graph.reshape(graph.slice(rows, 0, steps * stepWidth), [-1, steps, stepWidth]);
    const inputs = [
      graph.op('Transpose', [byRow], [ints('perm', [1, 0, 2])]),
      graph.floats(recurrent(0, stepWidth), [1, GATES * units, stepWidth]),
      graph.floats(recurrent(stepWidth, units), [1, GATES * units, units]),
      // ONNX has two biases for each gate, and adds them.
      graph.floats([...recurrent(sources - 1, 1), ...new Float64Array(GATES * units)], [1, 2 * GATES * units]),
    ];
    const state = graph.op('LSTM', inputs, [int('hidden_size', units)], { output: ['', graph.freshName('state')] });
    const joined = graph.op('Concat', [graph.reshape(state, [-1, units]), rows], [int('axis', 1)]);
    const hidden = graph.op('Relu', [graph.dense(joined, ...bySource(weights.dense, denseUnits))]);
    return graph.dense(hidden, ...bySource(weights.output, OUTPUTS));
  };
}

function bySource(layer: Float64Array, units: number): [weights: Float64Array, bias: Float64Array] {
  const turned = layer.map((_, at) => layer[(at % units) * (layer.length / units) + Math.floor(at / units)]);
  return [turned.subarray(0, -units), turned.subarray(-units)];
}
