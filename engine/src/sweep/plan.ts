// A sweep on its way to workers that share no disk with its client.
import { createReadStream } from 'node:fs';
import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { ScenarioSource, type SourceData } from '@cloudtick/scenario';
import type { ObjectStore } from '@cloudtick/transport/nats';
import { objects } from '../cluster/names.ts';
import { type Axis, Grid } from './grid.ts';

const PART_BYTES = 8 * 1024 * 1024;

interface Plan {
  source: SourceData;
  axes: readonly Axis[];
  seeds: number;
  startMs: number;
  files: { path: string; parts: number }[];
}

export async function putPlan(
  store: ObjectStore,
  sweep: string,
  { source, axes, seeds, startMs }: Grid,
  paths: readonly string[],
): Promise<void> {
  const files: Plan['files'] = [];
  for (const path of paths) {
    let parts = 0;
    for await (const bytes of createReadStream(path, { highWaterMark: PART_BYTES })) {
      await store.put(objects.input(sweep, files.length, parts++), bytes);
    }
    files.push({ path, parts });
  }
  const [data, name, folder = '.', origin] = source.toData();
  const plan: Plan = { source: [data, name, resolve(folder), origin], axes, seeds, startMs, files };
  await store.put(objects.plan(sweep), serialize(plan));
}

/** Copies the sweep's files into `folder`. Its scenarios can read those and no others. */
export async function getPlan(store: ObjectStore, sweep: string, folder: string, hosts: string[]): Promise<Grid> {
  const { source, axes, seeds, startMs, files }: Plan = deserialize(await store.get(objects.plan(sweep)));
  const copies = new Map<string, string>();
  for (const [index, { path, parts }] of files.entries()) {
    const copy = join(folder, String(index), basename(path));
    await mkdir(dirname(copy));
    await writeFile(copy, '');
    for (let part = 0; part < parts; part++) await appendFile(copy, await store.get(objects.input(sweep, index, part)));
    copies.set(path, copy);
  }
  return new Grid(
    new ScenarioSource(...source).withPaths(copies).confinedTo({ folders: [folder], hosts }),
    axes,
    seeds,
    startMs,
  );
}
