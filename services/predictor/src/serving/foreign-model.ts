import { InputError, RunError } from '@cloudtick/kernel';
import type { InferenceSession } from 'onnxruntime-node';
import type { Session } from '../onnx/session.ts';
import type { Model, Serving } from './model.ts';

export const MOST_LAGS = 10_000;
const FLOAT_TYPES = ['float32', 'float64'];

/** Serves a user's own model: raw values in, oldest first, and the next value out. Later steps feed on earlier ones. */
export async function foreignModel(
  session: Session,
  statedLags: number | undefined,
  { steps }: Serving,
  place: string,
): Promise<Model> {
  const { lags, dims, Values, mostItems } = inputOf(session.runtime, statedLags, place);
  const expected = 'Expected one number for each row, the next value: an output of shape [batch] or [batch, 1].';
  const trial = await session.run(new Values(lags).fill(1), dims).catch((cause: Error) => {
    throw new InputError(
      place,
      `fails on an input of shape [1, ${dims.join(', ')}]: ${cause.message}`,
      expectedInput(lags),
    );
  });
  const [output] = session.runtime.outputMetadata;
  if (trial.length !== 1 || !output.isTensor || !FLOAT_TYPES.includes(output.type)) {
    throw new InputError(place, `its output is ${describe(output)}`, expected);
  }

  return {
    async predict(queries) {
      const median = new Float64Array(queries.length * steps.length);
      const windows = new Values(queries.length * lags);
      for (const [query, { history, origin }] of queries.entries()) {
        const known = history.values.subarray(Math.max(0, origin + 1 - lags), origin + 1);
        windows.set(known, (query + 1) * lags - known.length);
      }
      for (let ahead = 1, slot = 0; slot < steps.length; ahead++) {
        const next = await session.run(windows, dims, mostItems);
        windows.copyWithin(0, 1);
        for (const [query, { history, origin }] of queries.entries()) {
          // Until a series is long enough to fill the input, its last value stands in for the model.
          const value = origin + 1 < lags ? history.values[origin] : next[query];
          if (!Number.isFinite(value)) throw new RunError(`${place} forecast ${value}, which is not a finite number.`);
          windows[(query + 1) * lags - 1] = value;
          if (ahead === steps[slot]) median[query * steps.length + slot] = value;
        }
        if (ahead === steps[slot]) slot++;
      }
      return { median };
    },
    close: () => session.close(),
  };
}

function inputOf({ inputMetadata }: InferenceSession, statedLags: number | undefined, place: string) {
  const [input] = inputMetadata;
  const refuse = (problem: string) => new InputError(place, problem, expectedInput(statedLags));
  if (inputMetadata.length !== 1) throw refuse(`has ${inputMetadata.length} inputs`);
  const mismatch = refuse(`its input is ${describe(input)}`);
  if (!input.isTensor || !FLOAT_TYPES.includes(input.type)) throw mismatch;
  const [batch, ...rest] = input.shape;
  const long = rest.filter((length) => length !== 1);
  if (rest.length < 1 || rest.length > 2 || long.length > 1 || (typeof batch === 'number' && batch !== 1))
    throw mismatch;
  const [length = 1] = long;
  const lags = typeof length === 'number' ? length : statedLags;
  if (lags === undefined)
    throw new InputError(place, 'takes an input of any length', 'Say how many values to feed it with "lags".');
  if (lags !== (statedLags ?? lags) || lags < 1 || lags > MOST_LAGS) throw mismatch;
  return {
    lags,
    dims: rest.map((each) => (each === 1 ? 1 : lags)),
    Values: input.type === 'float32' ? Float32Array : Float64Array,
    mostItems: batch === 1 ? 1 : undefined,
  };
}

function expectedInput(lags: number | string = 'lags'): string {
  return `Expected one input of floats, of shape [batch, ${lags}] or [batch, ${lags}, 1]: the latest values, oldest first.`;
}

function describe(value: InferenceSession.ValueMetadata): string {
  return value.isTensor ? `${value.type} [${value.shape.map((length) => length || 'any').join(', ')}]` : 'not a tensor';
}
