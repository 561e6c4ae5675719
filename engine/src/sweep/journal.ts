import { appendFileSync, existsSync, mkdirSync, truncateSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';
import type { Row } from './row.ts';

export const JOURNAL_FILE = 'unfinished-sweep.jsonl';

type Entry = { identity: string } | { clusterSweep: string } | Row;

/** The runs that a sweep has finished, each written down as it comes, so that none is ever repeated. */
export class Journal {
  readonly rows = new Map<number, Row>();
  /** The sweep's id on a cluster, whose workers may have gone on without us. */
  clusterSweep = '';
  private started = false;

  /** Without a folder, it lasts only as long as the process. */
  private constructor(
    readonly folder: string | undefined,
    private readonly identity: string,
  ) {}

  static async open(folder: string | undefined, identity: string): Promise<Journal> {
    const journal = new Journal(folder, identity);
    if (folder === undefined || !existsSync(join(folder, JOURNAL_FILE))) return journal;
    const file = join(folder, JOURNAL_FILE);
    const { entries, wholeBytes } = await readEntries(file);
    if (entries.length > 0 && !isOf(entries, identity)) {
      throw new InputError(
        folder,
        'holds an unfinished sweep with another scenario, grid, input file or version',
        'Choose another folder with --out.',
      );
    }
    // A crash may have cut the last line short.
    truncateSync(file, wholeBytes);
    journal.started = entries.length > 0;
    for (const entry of entries) {
      if ('run' in entry) journal.rows.set(entry.run, entry);
      else if ('clusterSweep' in entry) journal.clusterSweep = entry.clusterSweep;
    }
    return journal;
  }

  static async isOf(folder: string, identity: string): Promise<boolean> {
    return isOf((await readEntries(join(folder, JOURNAL_FILE))).entries, identity);
  }

  /** The first row of a run stands. A failure is not written down, so that going on tries it again. */
  add(row: Row): void {
    if (this.rows.has(row.run)) return;
    if (!('error' in row)) this.append(row);
    this.rows.set(row.run, row);
  }

  noteClusterSweep(clusterSweep: string): void {
    this.append({ clusterSweep });
    this.clusterSweep = clusterSweep;
  }

  async remove(): Promise<void> {
    if (this.folder !== undefined) await rm(join(this.folder, JOURNAL_FILE), { force: true });
  }

  private append(entry: Entry): void {
    if (this.folder === undefined) return;
    if (!this.started) mkdirSync(this.folder, { recursive: true });
    const entries = this.started ? [entry] : [{ identity: this.identity }, entry];
    appendFileSync(join(this.folder, JOURNAL_FILE), entries.map((each) => `${JSON.stringify(each)}\n`).join(''));
    this.started = true;
  }
}

function isOf([first]: Entry[], identity: string): boolean {
  return first !== undefined && 'identity' in first && first.identity === identity;
}

async function readEntries(file: string): Promise<{ entries: Entry[]; wholeBytes: number }> {
  const bytes = await readFile(file).catch(asInputError(file));
  const wholeBytes = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, wholeBytes).split('\n').slice(0, -1);
  const entries = lines.map((line, at) => {
    try {
      return Object(JSON.parse(line));
    } catch {
      throw new InputError(`${file}:${at + 1}`, 'is damaged', 'Delete the line, and its run is done again.');
    }
  });
  return { entries, wholeBytes };
}
