import { setTimeout as sleep } from 'node:timers/promises';
import { RunError } from '@cloudtick/kernel';
import { Bucket } from './bucket.ts';
import type { Bus } from './bus.ts';

const LARGEST_CHUNK_BYTES = 512 * 1024;
const CHUNKS_AT_ONCE = 8;
/** A replica may be this many pauses behind. */
const READ_PAUSES_MS = [50, 250, 1000];

/**
 * Objects of any size, as numbered chunks in JetStream. The client's own object store hashes every byte in
 * JavaScript, at 60 MB/s, and cannot go on with a transfer once the server has restarted.
 */
export class ObjectStore {
  private constructor(
    private readonly bus: Bus,
    private readonly bucket: Bucket,
  ) {}

  static async open(bus: Bus): Promise<ObjectStore> {
    return new ObjectStore(bus, await Bucket.open(bus, 'cloudtick-objects', { bulk: true }));
  }

  /** A name is dotted, and is written once. */
  async put(name: string, bytes: Uint8Array): Promise<void> {
    const size = Math.min(LARGEST_CHUNK_BYTES, this.bus.maxPayload >> 1);
    const chunks = Math.ceil(bytes.length / size);
    await inLanes(chunks, (at) => this.bucket.put(`${name}.${at}`, bytes.subarray(at * size, (at + 1) * size)));
    await this.bucket.put(`${name}.chunks`, Buffer.from(String(chunks)));
  }

  async get(name: string): Promise<Uint8Array> {
    const chunks = new Array<Uint8Array>(Number(Buffer.from(await this.read(`${name}.chunks`)).toString()));
    await inLanes(chunks.length, async (at) => {
      chunks[at] = await this.read(`${name}.${at}`);
    });
    return Buffer.concat(chunks);
  }

  async has(name: string): Promise<boolean> {
    return (await this.bucket.keys(`${name}.chunks`)).length > 0;
  }

  /** Removes the object of this name, and all whose names go on from it. */
  remove(prefix: string): Promise<void> {
    return this.bucket.purge(`${prefix}.>`);
  }

  private async read(key: string): Promise<Uint8Array> {
    for (let tries = 0; ; await sleep(READ_PAUSES_MS[tries++])) {
      const entry = await this.bucket.get(key);
      if (entry) return entry.value;
      if (tries === READ_PAUSES_MS.length) throw new RunError(`"${key}" is missing from the store in NATS.`);
    }
  }
}

async function inLanes(count: number, work: (index: number) => Promise<void>): Promise<void> {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: Math.min(count, CHUNKS_AT_ONCE) }, lane));
}
