import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { freshFolder, RUN_FILES, SUMMARY_FILE } from '@cloudtick/results';
import type { Entry, ResultDetail } from '../answers.ts';
import { commandLine } from '../command-line.ts';
import type { WorkRequest } from '../requests.ts';
import { PAGE_FILE } from '../worker/messages.ts';
import { RUNS, type Workspace } from '../workspace.ts';
import { Refusal } from './guard.ts';

const REQUEST_FILE = 'request.json';
const DRAFT_FILE = 'scenario.yaml';
const STOPPED = { kind: 'run', message: 'The server was stopped before this finished.' } as const;

/** The folders under runs/, whether the page or the command line made them. They are the only record. */
export class Shelf {
  constructor(private readonly workspace: Workspace) {}

  /** The path of a result's folder, or of a file in it. */
  pathOf(...names: string[]): string {
    const isPlain = names.every((name) => /^[^./\\\0][^/\\\0]*$/.test(name));
    const path = isPlain && this.workspace.resolve(RUNS, ...names);
    if (path && existsSync(path)) return path;
    throw new Refusal(404, `There is no "${names.join('/')}" among the results.`);
  }

  async open(request: WorkRequest): Promise<Entry> {
    const name = 'draft' in request ? request.draft.name : basename(request.file.path).replace(/\..*/, '');
    const id = basename(freshFolder(name.replace(/^\./, '-')));
    const folder = this.workspace.resolve(RUNS, id);
    await mkdir(folder, { recursive: true });
    if ('draft' in request) {
      const text = this.workspace.moved(request.draft.text, this.workspace.folder, (file) => relative(folder, file));
      await writeFile(join(folder, DRAFT_FILE), text);
    }
    const entry: Entry = { id, name, kind: request.kind, state: 'queued', startedMs: Date.now() };
    // This is what stays true if the server is killed.
    await this.record({ ...entry, state: 'failed', error: STOPPED }, request);
    return entry;
  }

  async record(entry: Entry, request: WorkRequest): Promise<void> {
    const partial = join(this.pathOf(entry.id), `.${REQUEST_FILE}`);
    await writeFile(partial, JSON.stringify({ ...entry, progress: undefined, request }));
    await rename(partial, join(this.pathOf(entry.id), REQUEST_FILE));
  }

  async list(): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const id of await readdir(this.workspace.resolve(RUNS)).catch(() => [])) {
      // A stray file or a half-written folder is no result.
      const { request: _, ...entry } = (await this.read(id).catch(() => undefined)) ?? {};
      if ('id' in entry) entries.push(entry as Entry);
    }
    return entries;
  }

  async detail(id: string): Promise<ResultDetail> {
    const entry = await this.read(id);
    const files = (await readdir(this.pathOf(id), { withFileTypes: true }))
      .filter((file) => file.isFile() && !file.name.startsWith('.') && ![REQUEST_FILE, PAGE_FILE].includes(file.name))
      .map(async ({ name }) => ({ name, bytes: (await stat(this.pathOf(id, name))).size }));
    const command = entry.request && commandLine(entry.request, join(RUNS, id, DRAFT_FILE));
    return { ...entry, command, files: await Promise.all(files) };
  }

  private async read(id: string): Promise<Entry & { request?: WorkRequest }> {
    const has = (name: string) => existsSync(join(this.pathOf(id), name));
    if (has(REQUEST_FILE)) return { ...JSON.parse(await readFile(this.pathOf(id, REQUEST_FILE), 'utf8')), id };
    const { mtimeMs } = await stat(this.pathOf(id, SUMMARY_FILE));
    const name = id.replace(/-\d{8}-\d{6}-\w{4}$/, '');
    return { id, name, kind: RUN_FILES.every(has) ? 'run' : 'report', state: 'done', startedMs: mtimeMs };
  }
}
