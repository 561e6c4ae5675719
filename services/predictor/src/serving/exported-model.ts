import { InputError } from '@cloudtick/kernel';
import { formatDuration } from '@cloudtick/scenario';
import { featuresOf } from '../features/spec.ts';
import type { ModelDescription } from '../onnx/export.ts';
import { MOST_ROWS, type Session } from '../onnx/session.ts';
import type { Model, Query, Serving } from './model.ts';

/** Serves a file that Cloudtick wrote, with the features that it names. */
export function exportedModel(
  session: Session,
  own: ModelDescription,
  { steps, stepMs }: Serving,
  place: string,
): Model {
  if (own.stepMs !== stepMs) {
    const trainedOn = formatDuration(own.stepMs);
    throw new InputError(
      place,
      `was trained on steps of ${trainedOn}, not ${formatDuration(stepMs)}`,
      `Set the step to ${trainedOn}.`,
    );
  }
  const slots = steps.map((ahead) => own.steps.indexOf(ahead));
  if (slots.includes(-1)) {
    const needed = steps[steps.length - 1];
    const problem = `has a horizon of ${own.steps.at(-1)}, and ${needed} steps are needed`;
    throw new InputError(place, problem, `Export it again with --horizon ${needed}.`);
  }
  const features = featuresOf(own.features);
  const width = features.names.length;
  const outputs = own.outputs.length;
  const rowsPerQuery = own.steps.length;
  const mostQueries = Math.ceil(MOST_ROWS / rowsPerQuery);
  const rowOf = (at: number) => Math.floor(at / steps.length) * rowsPerQuery + slots[at % steps.length];
  const frame = { level: 0, scale: 0 };
  let inputs = new Float32Array(0);

  async function predictInto(median: Float64Array, spread: Float64Array, queries: Query[]): Promise<void> {
    const size = queries.length * rowsPerQuery * width;
    if (inputs.length !== size) inputs = new Float32Array(size);
    for (let at = 0; at < median.length; at++) {
      const { history, origin } = queries[Math.floor(at / steps.length)];
      features.write(history, origin, steps[at % steps.length], inputs, rowOf(at) * width, frame);
      median[at] = frame.level;
      spread[at] = frame.scale;
    }
    const answers = await session.run(inputs, [rowsPerQuery, width]);
    for (let at = 0; at < median.length; at++) {
      median[at] += spread[at] * answers[rowOf(at) * outputs];
      if (outputs > 1) spread[at] *= Math.exp(answers[rowOf(at) * outputs + 1]);
    }
  }

  return {
    async predict(queries) {
      const median = new Float64Array(queries.length * steps.length);
      const spread = new Float64Array(median.length);
      for (let first = 0; first < queries.length; first += mostQueries) {
        const part = (all: Float64Array) => all.subarray(first * steps.length, (first + mostQueries) * steps.length);
        await predictInto(part(median), part(spread), queries.slice(first, first + mostQueries));
      }
      return { median, spread: outputs > 1 ? spread : undefined, hedged: own.features.kind === 'relative' };
    },
    close: () => session.close(),
  };
}
