import { InputError } from '@cloudtick/kernel';
import { formatDuration } from '@cloudtick/scenario';
import { featuresOf } from '../features/spec.ts';
import type { ModelDescription } from '../onnx/export.ts';
import type { Session } from '../onnx/session.ts';
import type { Model, Serving } from './model.ts';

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
  const dims = [own.steps.length, width];
  const frame = { level: 0, scale: 0 };
  let room = new Float32Array(0);

  return {
    async predict(queries) {
      const size = queries.length * own.steps.length * width;
      if (room.length !== size) room = new Float32Array(size);
      const median = new Float64Array(queries.length * steps.length);
      const scales = new Float64Array(median.length);
      const rowOf = (at: number) => Math.floor(at / steps.length) * own.steps.length + slots[at % steps.length];
      for (let at = 0; at < median.length; at++) {
        const { history, origin } = queries[Math.floor(at / steps.length)];
        features.write(history, origin, steps[at % steps.length], room, rowOf(at) * width, frame);
        median[at] = frame.level;
        scales[at] = frame.scale;
      }
      const answers = await session.run(room, dims);
      for (let at = 0; at < median.length; at++) {
        median[at] += scales[at] * answers[rowOf(at) * outputs];
        if (outputs > 1) scales[at] *= Math.exp(answers[rowOf(at) * outputs + 1]);
      }
      return { median, spread: outputs > 1 ? scales : undefined, hedged: own.features.kind === 'relative' };
    },
    close: () => session.close(),
  };
}
