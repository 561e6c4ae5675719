import { readFileSync } from 'node:fs';
import { openModel } from '@cloudtick/predictor';
import { expect, test } from 'vitest';
import { onnxFormat } from '../../services/predictor/src/onnx/format.ts';
import { Graph } from '../../services/predictor/src/onnx/graph.ts';

const expected = JSON.parse(readFileSync('tests/fixtures/onnx/expected.json', 'utf8'));
const queryOf = (values) => ({
  history: { values: Float64Array.from(values), stepMs: 1, originMs: 0 },
  origin: values.length - 1,
});

async function predicted(onnx, windows, steps = [1]) {
  const model = await openModel({ model: 'onnx', onnx }, { steps, stepMs: 1, device: 'cpu' }, 'own.onnx');
  return [...(await model.predict(windows.map(queryOf)).finally(() => model.close())).median];
}

/** A model whose output is `build`'s, from inputs of the given dimensions. */
async function fileOf(inputs, outputDims, build) {
  const format = await onnxFormat();
  const graph = new Graph(format);
  const output = [graph.batchOf(build(graph, format), outputDims)];
  const input = Object.entries(inputs).map(([name, dims]) => graph.batchOf(name, dims));
  const { node, initializer } = graph;
  return format.encode('Model', {
    irVersion: 8,
    opsetImport: [{ version: 17 }],
    graph: { name: 'test', node, initializer, input, output },
  });
}

test.each(Object.keys(expected.models))('%s gives what Python did', async (name) => {
  const outputs = await predicted(readFileSync(`tests/fixtures/onnx/${name}`), expected.inputs);
  expect(outputs).toEqual(expected.models[name].outputs.map((value) => expect.closeTo(value, 3)));
});

test('values arrive oldest first, later steps feed on earlier ones, and a short series repeats its last value', async () => {
  const twiceLastLessFirst = await fileOf({ x: [2] }, [1], (graph) => graph.dense('x', [-1, 2], [0]));
  expect(await predicted(twiceLastLessFirst, [[99, 1, 3], [7], [10, 5]], [1, 3])).toEqual([5, 9, 7, 7, 0, -10]);
});

test.each([
  ['two inputs', { x: [3], y: [3] }, [3], (graph) => graph.op('Add', ['x', 'y']), /has 2 inputs.*\[batch, lags\]/s],
  [
    'several variables',
    { x: [4, 2] },
    [4, 2],
    (graph) => graph.op('Relu', ['x']),
    /input is float32 \[batch, 4, 2\].*\[batch, lags, 1\]/s,
  ],
  [
    'many outputs',
    { x: [3] },
    [3],
    (graph) => graph.op('Relu', ['x']),
    /output is float32 \[batch, 3\].*\[batch, 1\]/s,
  ],
  ['an unknown operation', { x: [1] }, [1], (graph) => graph.op('Divine', ['x']), /cannot be loaded.*Divine/s],
])('a model with %s is refused with what was expected', async (_name, inputs, output, build, message) => {
  await expect(predicted(await fileOf(inputs, output, build), [[1]])).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringMatching(message),
  });
});

test('a forecast that is not a number stops the work', async () => {
  const root = await fileOf({ x: [1] }, [1], (graph) => graph.op('Sqrt', ['x']));
  await expect(predicted(root, [[-4]])).rejects.toThrow(/own.onnx forecast NaN/);
});
