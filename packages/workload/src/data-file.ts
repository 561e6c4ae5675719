import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { InputError } from '@cloudtick/kernel';
import { asInputError, LIMITS } from '@cloudtick/scenario';
import type * as z from 'zod';

const HEAD_BYTES = 262_144;
const TAIL_BYTES = 4096;
/** Up to this size, a gzipped file may have shrunk by any ratio. */
const SMALL_BYTES = 32_000_000;

/** A user's file, with enough of it to tell what it holds. */
export interface DataFile {
  path: string;
  gzipped: boolean;
  /** Once unpacked. */
  bytes: number;
  /** Its first and last lines. */
  head: string;
  tail: string;
  isParquet: boolean;
}

export async function openDataFile(path: string): Promise<DataFile> {
  const status = await stat(path).catch(asInputError(path));
  if (!status.isFile())
    throw new InputError(path, status.isDirectory() ? 'is a folder, not a file' : 'is not an ordinary file');
  const packed = await endsOfPlain(path, status.size);
  const gzipped = packed.first[0] === 0x1f && packed.first[1] === 0x8b;
  const { first, last, bytes } = gzipped ? await endsOfGzipped(path) : packed;
  const [head, tail] = [first, last].map((part) => new TextDecoder().decode(part));
  const isParquet = head.startsWith('PAR1') && head.includes('\0');
  if (bytes <= HEAD_BYTES && head.trim() === '') throw new InputError(path, 'is empty');
  if (!isParquet && head.includes('\0')) {
    throw new InputError(
      path,
      'is not UTF-8 text or Parquet',
      'Save a spreadsheet or UTF-16 text as "CSV UTF-8", and unpack any archive but gzip.',
    );
  }
  const wholeLines = head.slice(0, Math.max(head.lastIndexOf('\n'), head.lastIndexOf('\r')) + 1);
  return { path, gzipped, bytes, head: bytes > HEAD_BYTES ? wholeLines || head : head, tail, isParquet };
}

async function endsOfPlain(path: string, bytes: number) {
  const handle = await open(path).catch(asInputError(path));
  const part = async (position: number, length: number) => {
    const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
    return buffer.subarray(0, bytesRead);
  };
  try {
    const [first, last] = await Promise.all([part(0, HEAD_BYTES), part(Math.max(0, bytes - TAIL_BYTES), TAIL_BYTES)]);
    return { first, last, bytes };
  } finally {
    await handle.close();
  }
}

/** Unpacks the whole file and keeps only its ends, so that a bomb is stopped before any reader meets it. */
async function endsOfGzipped(path: string) {
  const gunzip = unpacking(path);
  let first = Buffer.alloc(0);
  let last = first;
  let bytes = 0;
  try {
    for await (const piece of gunzip as AsyncIterable<Buffer>) {
      if (bytes < HEAD_BYTES) first = Buffer.concat([first, piece]).subarray(0, HEAD_BYTES);
      last = Buffer.concat([last, piece.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
      bytes += piece.length;
      if (bytes > LIMITS.unpackedBytes)
        throw new InputError(path, `is past the limit of ${LIMITS.unpackedBytes / 1e9} GB once unpacked`);
      if (bytes > SMALL_BYTES && bytes > LIMITS.gzipRatio * gunzip.bytesWritten) {
        const problem = `is past the limit for gzip: it unpacks to over ${LIMITS.gzipRatio} times its size`;
        throw new InputError(path, problem, 'If that is as it should be, unpack it first.');
      }
    }
  } catch (cause) {
    throw cause instanceof InputError ? cause : new InputError(path, `cannot be unpacked: ${(cause as Error).message}`);
  }
  return { first, last, bytes };
}

function unpacking(path: string) {
  return pipeline(createReadStream(path), createGunzip({ chunkSize: HEAD_BYTES }), () => {});
}

export function bytesOf({ path, gzipped }: DataFile): NodeJS.ReadableStream & AsyncIterable<Buffer> {
  return gzipped ? unpacking(path) : createReadStream(path, { highWaterMark: HEAD_BYTES });
}

/** Calls `visit` with each line that is not blank, trimmed. Lines count from 1. */
export async function eachLine(file: DataFile, visit: (line: string, number: number) => void): Promise<void> {
  const decoder = new TextDecoder();
  let number = 0;
  let rest = '';
  const take = (line: string) => {
    number++;
    const trimmed = line.trim();
    if (trimmed !== '') visit(trimmed, number);
  };
  for await (const piece of bytesOf(file)) {
    const lines = (rest + decoder.decode(piece, { stream: true })).split(/\r?\n|\r(?=[^\n])/);
    rest = lines.pop() as string;
    lines.forEach(take);
    if (rest.length > LIMITS.lineBytes)
      throw new InputError(
        `${file.path}:${number + 1}`,
        `is past the limit of ${LIMITS.lineBytes / 1e6} MB for a line`,
      );
  }
  take(rest);
}

export async function readJson(file: DataFile): Promise<unknown> {
  return jsonIn(await jsonTextOf(file), file.path);
}

export async function jsonTextOf(file: DataFile): Promise<string> {
  if (file.bytes > LIMITS.jsonBytes)
    throw new InputError(file.path, `is past the limit of ${LIMITS.jsonBytes / 1e6} MB for JSON`);
  return text(bytesOf(file));
}

export function jsonIn(json: string, place: string): unknown {
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw new InputError(place, `is not valid JSON: ${(cause as Error).message}`, 'Was it cut short?');
  }
}

/** Checks a JSON document against what its format promises. */
export function shaped<Schema extends z.ZodType>(schema: Schema, json: unknown, place: string): z.output<Schema> {
  const result = schema.safeParse(json, { error: ({ input }) => (input === undefined ? 'is missing' : undefined) });
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new InputError(place, `${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`);
}

/** Text from a file as an error quotes it: short, and with nothing that could drive a terminal. */
export function quoted(cell: string): string {
  return `"${(cell.length > 80 ? `${cell.slice(0, 77)}...` : cell).replace(/\p{Cc}/gu, ' ')}"`;
}
