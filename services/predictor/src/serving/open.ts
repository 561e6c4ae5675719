import { InputError, State } from '@cloudtick/kernel';
import { policyNamed } from '@cloudtick/scenario';
import type { Trained } from '../forecaster.ts';
import { lastValue, seasonalNaive } from '../models/naive.ts';
import { METADATA_KEY, type ModelDescription, modelDescription } from '../onnx/export.ts';
import { type ModelFile, namesOtherFiles, onnxFormat } from '../onnx/format.ts';
import { Session } from '../onnx/session.ts';
import { exportedModel } from './exported-model.ts';
import { foreignModel } from './foreign-model.ts';
import type { Model, Serving } from './model.ts';
import { ruleModel } from './rule-model.ts';

/** Makes what training gave ready to forecast. `place` names it in errors. */
export async function openModel({ model, onnx, lags }: Trained, serving: Serving, place = model): Promise<Model> {
  const { steps, device } = serving;
  if (!onnx) {
    const rule = policyNamed([lastValue, seasonalNaive], model);
    const context = { horizon: steps[steps.length - 1], state: new State() };
    return ruleModel(model, rule.create(rule.params.parse({}) as never, context), steps);
  }
  const description = await descriptionOf(onnx, place);
  const session = await Session.open(onnx, device, place).catch((cause: Error) => {
    throw cause instanceof InputError ? cause : new InputError(place, `cannot be loaded: ${cause.message}`);
  });
  try {
    return description
      ? exportedModel(session, description, serving, place)
      : await foreignModel(session, lags, serving, place);
  } catch (cause) {
    await session.close();
    throw cause;
  }
}

/** What a file that Cloudtick exported says of itself; undefined for anyone else's. */
export async function descriptionOf(onnx: Uint8Array, place: string): Promise<ModelDescription | undefined> {
  const format = await onnxFormat();
  let file: ModelFile | undefined;
  try {
    file = format.decode('Model', onnx);
  } catch {
    // Reported below, like a file that decodes to nothing.
  }
  if (!file?.graph)
    throw new InputError(place, 'is not an ONNX model', 'Export it with torch.onnx.export or onnxmltools.');
  if (namesOtherFiles(onnx)) {
    const mend = 'Save it as one file: in PyTorch, with external_data=False.';
    throw new InputError(place, 'keeps its weights in another file', mend);
  }
  const text = file.metadataProps.find(({ key }) => key === METADATA_KEY)?.value;
  try {
    return text === undefined ? undefined : modelDescription.parse(JSON.parse(text));
  } catch {
    throw new InputError(place, 'describes inputs that this version of Cloudtick does not know', 'Export it again.');
  }
}
