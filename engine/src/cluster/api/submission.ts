import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { Wish } from '@cloudtick/protocol';
import { RunState, SubmitRequest } from '@cloudtick/protocol/control';
import { ScenarioSource } from '@cloudtick/scenario';
import { type PreparedRun, prepareRun } from '../../prepare/prepare.ts';
import { PRODUCT_VERSION } from '../../version.ts';
import { submit } from '../control.ts';
import type { Host } from '../host.ts';
import { objects } from '../names.ts';
import { pluginsOf } from '../offers.ts';
import { hasEnded } from '../records.ts';
import { putInputs } from '../run-objects.ts';

const LONGEST_NAME = 100;

/** Starts the run of a scenario that came over the network, and returns its id. */
export function submitRequest(host: Host, request: SubmitRequest, allowHosts: string[]): Promise<string> {
  return withPrepared(host, request, allowHosts, (run, name) =>
    submit(host, run, {
      name,
      coordinator: host.process,
      wish: request.paused ? Wish.PAUSE : Wish.RUN,
      original: SubmitRequest.encode(request).finish(),
    }),
  );
}

/** Prepares a stored request again, under this version, and has its run start from time 0. */
export async function resubmit(host: Host, id: string, allowHosts: string[]): Promise<void> {
  const { store, records } = host;
  const fields = await store
    .get(objects.submission(id))
    .then((bytes) => withPrepared(host, SubmitRequest.decode(bytes), allowHosts, (run) => putInputs(store, id, run)))
    .then(
      (lastInputMs) => ({ state: RunState.STARTING, lastInputMs, checkpoint: '', checkpointSteps: 0, starts: 0 }),
      (cause: Error) => ({ state: RunState.FAILED, problem: cause.message }),
    );
  const current = { version: PRODUCT_VERSION, plugins: pluginsOf(host.catalog) };
  await records.change(id, (now) => (hasEnded(now) ? undefined : { ...fields, ...current }));
}

/** The scenario can read only the files that came with it. */
async function withPrepared<T>(
  { catalog }: Host,
  { scenario, name: given, files, settings }: SubmitRequest,
  hosts: string[],
  use: (run: PreparedRun, name: string) => Promise<T>,
): Promise<T> {
  const name = given.slice(0, LONGEST_NAME) || 'scenario';
  const folder = await mkdtemp(join(tmpdir(), 'cloudtick-submitted-'));
  try {
    for (const [path, bytes] of Object.entries(files)) await writeUpload(folder, path, bytes);
    const source = ScenarioSource.parse(scenario, name, folder).withSettings(settings);
    return await use(await prepareRun(source.confinedTo({ folders: [folder], hosts }), { catalog }), name);
  } catch (cause) {
    if (cause instanceof InputError) cause.message = cause.message.replaceAll(`${folder}/`, '');
    throw cause;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function writeUpload(folder: string, path: string, bytes: Uint8Array): Promise<void> {
  const file = join(folder, path);
  const refuse = () => {
    throw new InputError('files', `"${path}" is not a usable relative path`, 'For example: data/traffic.csv');
  };
  if (path.startsWith('/') || path.split(/[\\/]/).includes('..')) refuse();
  await mkdir(dirname(file), { recursive: true })
    .then(() => writeFile(file, bytes))
    .catch(refuse);
}
