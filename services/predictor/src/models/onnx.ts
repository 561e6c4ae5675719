import * as z from 'zod';
import { defineLearner } from '../forecaster.ts';
import { MOST_LAGS } from '../serving/foreign-model.ts';

export const onnxFile = defineLearner({
  name: 'onnx',
  description: 'Your own ONNX model, or one that `forecast --export` wrote. Giving "onnx" selects it.',
  params: z.strictObject({
    onnx: z.string().describe('The model file.'),
    lags: z
      .int()
      .min(1)
      .max(MOST_LAGS)
      .optional()
      .describe("How many values it takes. By default, its input's length."),
  }),
  pretrained: true,
  train: async ({ onnx, lags }, { files }) => ({ model: 'onnx', onnx: files[onnx], lags }),
});
