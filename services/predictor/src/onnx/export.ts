import * as z from 'zod';
import { featureSpec, featuresOf } from '../features/spec.ts';
import { onnxFormat } from './format.ts';
import { Graph, type Head, int } from './graph.ts';

export const METADATA_KEY = 'cloudtick';
/** Goes up when a feature changes its meaning, so that an older file is refused and not misread. */
const FEATURE_VERSION = 1;

/** What an exported file says of itself. */
export const modelDescription = z.object({
  version: z.literal(FEATURE_VERSION),
  model: z.string(),
  stepMs: z.number().positive(),
  steps: z.array(z.int().min(1)).min(1),
  features: featureSpec,
  outputs: z.array(z.enum(['median', 'log_spread'])).min(1),
});

export type ModelDescription = z.output<typeof modelDescription>;

const EXPLANATION =
  'A Cloudtick forecaster. "features" is [series, step ahead, feature] and "forecast" is [series, step ahead, output]; ' +
  'the metadata lists the steps, features and outputs. The forecast is level + scale x median. With "relative" ' +
  'features, level and scale are the latest value and exp(log_volatility); with "lags", the latest value and "unit"; ' +
  'with "paper", "center" and "unit".';

/** One file for all steps ahead. Each part serves the next `steps` of them. */
export async function exportModel(
  facts: Omit<ModelDescription, 'version'>,
  parts: { head: Head; steps: number }[],
): Promise<Uint8Array> {
  const format = await onnxFormat();
  const graph = new Graph(format);
  const { names } = featuresOf(facts.features);
  let done = 0;
  const pieces = parts.map(({ head, steps }) => {
    const own = parts.length > 1 ? graph.slice('features', done, done + steps) : 'features';
    done += steps;
    return graph.reshape(head(graph, graph.reshape(own, [-1, names.length])), [-1, steps, facts.outputs.length]);
  });
  graph.op('Concat', pieces, [int('axis', 1)], { output: ['forecast'] });
  return format.encode('Model', {
    irVersion: 8,
    producerName: 'cloudtick',
    docString: EXPLANATION,
    opsetImport: [
      { domain: '', version: 17 },
      { domain: 'ai.onnx.ml', version: 3 },
    ],
    metadataProps: [
      { key: METADATA_KEY, value: JSON.stringify({ version: FEATURE_VERSION, ...facts }) },
      { key: 'feature_names', value: names.join() },
    ],
    graph: {
      name: facts.model,
      node: graph.node,
      initializer: graph.initializer,
      input: [graph.batchOf('features', [done, names.length])],
      output: [graph.batchOf('forecast', [done, facts.outputs.length])],
    },
  });
}
