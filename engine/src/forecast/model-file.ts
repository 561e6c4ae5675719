import { readFile, stat } from 'node:fs/promises';
import { InputError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';

const MOST_MODEL_BYTES = 512_000_000;

export async function readModelFile(file: string): Promise<Uint8Array> {
  const { size } = await stat(file).catch(asInputError(file));
  if (size > MOST_MODEL_BYTES)
    throw new InputError(file, `is past the limit of ${MOST_MODEL_BYTES / 1e6} MB for a model`);
  return new Uint8Array(await readFile(file).catch(asInputError(file)));
}
