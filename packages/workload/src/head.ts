import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';

const HEAD_BYTES = 65_536;

/** The file's bytes, unpacked if it is gzipped. */
export async function openBytes(file: string): Promise<Readable> {
  const handle = await open(file).catch(asInputError(file));
  const { buffer } = await handle
    .read(Buffer.alloc(2))
    .catch(asInputError(file))
    .finally(() => handle.close());
  const stream = createReadStream(file);
  return buffer.readUInt16BE() === 0x1f8b ? pipeline(stream, createGunzip(), () => {}) : stream;
}

/** The start of the file as text, for recognising its format. */
export async function readHead(file: string): Promise<string> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of await openBytes(file)) {
    pieces.push(piece);
    length += piece.length;
    if (length >= HEAD_BYTES) break;
  }
  if (length === 0) throw new InputError(file, 'is empty');
  return new TextDecoder().decode(Buffer.concat(pieces));
}
