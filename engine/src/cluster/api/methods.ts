import { createReadStream } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, suggest } from '@cloudtick/kernel';
import { RecordKind, type RunRecord, Wish } from '@cloudtick/protocol';
import {
  type ControlServiceDefinition,
  type FetchResultsRequest,
  type FetchResultsResponse,
  RunState,
} from '@cloudtick/protocol/control';
import { writeRunFolder } from '@cloudtick/results';
import { status } from '@grpc/grpc-js';
import { cancel, pause, resume } from '../control.ts';
import type { Host } from '../host.ts';
import { objects } from '../names.ts';
import { hasEnded, isActive } from '../records.ts';
import { getResult } from '../run-objects.ts';
import { type Handlers, Refusal } from './server.ts';
import { submitRequest } from './submission.ts';

const DEFAULT_LIMIT = 100;
const PIECE_BYTES = 1024 * 1024;

/** A record has every field of the API's Run, and is sent as one. */
export function controlMethods(host: Host, allowHosts: string[]): Handlers<typeof ControlServiceDefinition> {
  const { records } = host;
  const get = async (id: string) => known(await records.get(id), id);
  /** Answers with the changed record, or refuses because the run is past changing. */
  const changed = async (id: string, record: RunRecord | undefined) => record ?? refuseState(await get(id));

  const untilAtRest = async ({ id, pauseAtStep }: RunRecord, signal: AbortSignal) => {
    for await (const found of records.watch(id, signal)) {
      const run = known(found, id);
      const isAtRest = run.state === RunState.PAUSED && run.steps >= pauseAtStep;
      if (isAtRest || !isActive(run) || run.wish !== Wish.PAUSE) return { run };
    }
    return { run: await get(id) };
  };

  return {
    submit: async (request) => ({ run: await get(await submitRequest(host, request, allowHosts)) }),
    async *watch({ id }, signal) {
      for await (const found of records.watch(id, signal)) {
        const run = known(found, id);
        yield { run };
        if (hasEnded(run) || run.state === RunState.STOPPED) return;
      }
    },
    pause: async ({ id }, signal) => untilAtRest(await changed(id, await pause(host, id)), signal),
    async step({ id, steps }, signal) {
      await untilAtRest(await changed(id, await pause(host, id)), signal);
      const record = await pause(host, id, steps || 1);
      return record ? untilAtRest(record, signal) : { run: await get(id) };
    },
    resume: async ({ id }) => ({ run: await changed(id, await resume(host, id)) }),
    cancel: async ({ id }) => ({ run: await changed(id, await cancel(host, id)) }),
    async list({ limit }) {
      const all = await Promise.all((await records.ids()).map((id) => records.get(id)));
      const runs = all.filter((record) => record !== undefined).sort((a, b) => b.submittedAtMs - a.submittedAtMs);
      return {
        runs: runs
          .slice(0, limit || DEFAULT_LIMIT)
          .map((run) => ({ ...run, progress: run.progress && { ...run.progress, targets: [] } })),
      };
    },
    async *fetchResults(request) {
      yield* resultFiles(host, await get(request.id), request);
    },
  };
}

async function* resultFiles(
  { store }: Host,
  record: RunRecord,
  { files }: FetchResultsRequest,
): AsyncGenerator<FetchResultsResponse> {
  if (record.state !== RunState.DONE || record.kind !== RecordKind.RUN) refuseState(record);
  if (!(await store.has(objects.outcome(record.id, record.epoch)))) {
    throw new Refusal(status.NOT_FOUND, 'The command that started this run has collected its results.');
  }
  const folder = await mkdtemp(join(tmpdir(), 'cloudtick-results-'));
  try {
    await writeRunFolder(folder, await getResult(store, record));
    const all = await readdir(folder);
    const unknown = files.find((file) => !all.includes(file));
    if (unknown !== undefined) throw new InputError('files', `a run has no "${unknown}"`, suggest(unknown, all));
    for (const file of files.length > 0 ? files : all) {
      for await (const bytes of createReadStream(join(folder, file), { highWaterMark: PIECE_BYTES }))
        yield { file, bytes };
    }
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function known(record: RunRecord | undefined, id: string): RunRecord {
  if (record) return record;
  throw new Refusal(status.NOT_FOUND, `There is no run "${id.slice(0, 40)}".`);
}

function refuseState({ kind, state }: RunRecord): never {
  const what = kind === RecordKind.RUN ? RunState[state].toLowerCase() : 'in the hands of the command that started it';
  throw new Refusal(status.FAILED_PRECONDITION, `The run is ${what}.`);
}
