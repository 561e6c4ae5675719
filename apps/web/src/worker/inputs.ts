import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { PRODUCT_VERSION, prepareRun, scenarioJsonSchema } from '@cloudtick/engine';
import { sizedFor } from '@cloudtick/engine/experiments';
import { inspectFile } from '@cloudtick/engine/inspect';
import { type ErrorData, errorToData, InputError } from '@cloudtick/kernel';
import {
  asInputError,
  hasMachines,
  LIMITS,
  ScenarioSource,
  scenarioSchema,
  seriesOptions,
  traceOptions,
} from '@cloudtick/scenario';
import { fileKind } from '@cloudtick/workload';
import { openTable } from '@cloudtick/workload/tables';
import * as z from 'zod';
import type { Example, Inspection, Setup } from '../answers.ts';
import type { DataFile, Draft } from '../requests.ts';
import { EXAMPLES, type Workspace } from '../workspace.ts';
import { thinned } from './thinning.ts';
import type { TaskContext } from './web.worker.ts';

/** A file up to this size can be mended in the page. */
const MOST_EDITED_BYTES = 400_000;
const SHOWN_BYTES = 4000;
/** Busy enough for jobs to wait, so that the choice of scheduler shows. */
const PROPOSED_LOAD = 0.8;
const MANIFEST_POLICIES = { HorizontalPodAutoscaler: 'hpa', ScaledObject: 'keda' };

export async function describeSetup(_: object, { setup, workspace, catalog }: TaskContext): Promise<Setup> {
  const formOf = (schema: z.ZodType) => z.toJSONSchema(schema, { io: 'input' });
  const names = (await readdir(EXAMPLES, { recursive: true }))
    .filter((name) => name.endsWith('.yaml'))
    .sort((a, b) => dirname(a).localeCompare(dirname(b)) || a.localeCompare(b));
  const examples = await Promise.all(names.map((name) => describeExample(join(EXAMPLES, name), workspace)));
  return {
    version: PRODUCT_VERSION,
    workspace: workspace.folder,
    onCluster: setup.nats !== undefined,
    maxUploadBytes: setup.maxUploadBytes,
    examples: examples.flat(),
    schemas: { scenario: scenarioJsonSchema(catalog), series: formOf(seriesOptions), jobs: formOf(traceOptions) },
  };
}

/** An example is described by its opening comment. Those that need a plug-in or a real cloud are left out. */
async function describeExample(file: string, workspace: Workspace): Promise<Example[]> {
  const text = (await headOf(file, LIMITS.scenarioBytes)).toString();
  if (manifestPolicy(text) || /--plugin|^\s*provider:/m.test(text)) return [];
  const { data: scenario } = scenarioSchema.safeParse(ScenarioSource.parse(text).data);
  if (!scenario) return [];
  const comment = (/^(#.*\n)+/.exec(text)?.[0] ?? '').replace(/^# (yaml-language-server| ).*\n|^#/gm, '');
  const description = /^.*?(\.(?= [A-Z])|$)/.exec(comment.replace(/\s+/g, ' ').trim())?.[0] ?? '';
  const policies = scenario.services.map(({ scaler }) => scaler.policy);
  const topics = [...new Set([...policies, ...(scenario.jobs ? [scenario.scheduler.policy] : [])])];
  return [{ path: workspace.shorten(file), name: parse(file).name, description, topics }];
}

export async function openDraft({ path }: DataFile, { workspace }: TaskContext): Promise<Draft> {
  const file = workspace.resolve(path);
  const text = (await headOf(file, LIMITS.scenarioBytes + 1)).toString();
  return { name: parse(file).name, text: workspace.moved(text, dirname(file), (named) => workspace.shorten(named)) };
}

/** The scenario's first fault, if it has one. */
export async function check(draft: Draft, { workspace, catalog }: TaskContext): Promise<{ error?: ErrorData }> {
  try {
    const source = workspace.source(draft);
    const { jobs } = source.check(scenarioSchema, source.data);
    if (jobs?.trace) await headOf(source.resolvePath(jobs.trace), 1);
    // This runs as the user types, so one job stands in for what may be millions.
    const few = jobs?.generate ? source.with('jobs.generate.jobs', 1) : source.with('jobs', { generate: { jobs: 1 } });
    await prepareRun(jobs ? few : source, { catalog });
    return {};
  } catch (cause) {
    return { error: errorToData(cause) };
  }
}

/** Hosts for a scenario of jobs that has none. Without any, no job would ever wait. */
export async function proposeHosts(draft: Draft, { workspace, catalog }: TaskContext): Promise<{ hosts?: object[] }> {
  const source = workspace.source(draft);
  const run = await prepareRun(source, { catalog });
  const submitMs = run.jobs.workloads?.[0].tasks.submitMs ?? [];
  // Jobs that all come at once have no load to go by.
  if (run.setup.spec.scenario.datacenters.some(hasMachines) || !submitMs.some((ms) => ms > submitMs[0])) return {};
  const { data } = await sizedFor(PROPOSED_LOAD, source, run);
  const [{ hosts }] = (data as { datacenters: { hosts: { gpu: number }[] }[] }).datacenters;
  return { hosts: hosts.map((group) => ({ ...group, gpu: group.gpu || undefined })) };
}

/** What a file holds, without reading it all. One that is not recognised has no kind, and `inspect` says why. */
export async function recognise({ path }: DataFile, { workspace }: TaskContext): Promise<Inspection> {
  const file = workspace.resolve(path);
  const policy = manifestPolicy((await headOf(file, MOST_EDITED_BYTES)).toString());
  return policy ? { policy } : { kind: await fileKind(file).catch(() => undefined) };
}

/** A fault in the file is part of the answer, which then shows the text that it is in. */
export async function inspect(data: DataFile, { workspace }: TaskContext): Promise<Inspection> {
  const file = workspace.resolve(data.path);
  const bytes = await headOf(file, MOST_EDITED_BYTES + 1);
  const isWhole = bytes.length <= MOST_EDITED_BYTES && isUtf8(bytes);
  const text = bytes.toString('utf8', 0, isWhole ? undefined : SHOWN_BYTES);
  const found: Inspection = { head: bytes.includes(0) ? undefined : { text, isWhole } };
  try {
    const { reading } = await confined(data, workspace);
    found.kind = await fileKind(file, reading);
    if (reading.columns || found.kind === 'series') found.headings = await headingsOf(file);
    const { summary, page } = await inspectFile(file, reading);
    // Where there is a chart, the facts are its stand-in for a terminal.
    const sections = page.sections.map((section) =>
      section.charts ? { ...section, title: 'Over time', facts: [] } : section,
    );
    return { ...found, format: summary.format, page: thinned({ ...page, sections }) };
  } catch (cause) {
    return { ...found, error: errorToData(cause) };
  }
}

/** A data file and its reading options, with every path inside the workspace. */
export async function confined(data: DataFile, workspace: Workspace) {
  const file = workspace.resolve(data.path);
  const reading = { ...data.reading };
  for (const key of ['nodes', 'fragments']) if (key in reading) reading[key] = workspace.resolve(String(reading[key]));
  // The engine would open a scenario given in place of data, and with it any file that the scenario names.
  if ((await fileKind(file, reading)) !== 'scenario') return { file, reading };
  throw new InputError(data.path, 'is a scenario or unknown JSON, not a file of jobs or a series');
}

/** A column without a heading goes by its number. */
async function headingsOf(file: string): Promise<string[] | undefined> {
  const table = await openTable(file).catch(() => undefined);
  return table?.layout.headings.map((heading, column) => heading || String(column + 1));
}

function manifestPolicy(text: string): string | undefined {
  return Object.entries(MANIFEST_POLICIES).find(([kind]) => new RegExp(`\\bkind"?: *["']?${kind}`).test(text))?.[1];
}

function headOf(file: string, bytes: number): Promise<Buffer> {
  return buffer(createReadStream(file, { end: bytes - 1 })).catch(asInputError(file));
}
