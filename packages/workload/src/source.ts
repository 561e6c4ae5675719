import { InputError, suggest } from '@cloudtick/kernel';
import { type DataFile, openDataFile } from './data-file.ts';
import { openTable, type SpellingOptions, type Table } from './tables/table.ts';

/** A file that is about to be read. Only formats that are tables look at `table`. */
export interface Source {
  file: DataFile;
  table: Table;
}

export interface Format {
  name: string;
  /** What the file's numbers mean, for `inspect`. */
  units: string;
  recognises(source: Source): boolean;
}

/** Whether the file is one JSON document of a known format, and not a list of records. */
export function isDocument({ head }: DataFile): boolean {
  const marks = /"(resultType|errorType|Datapoints|MetricDataResults)"\s*:|"workflow"\s*:\s*\{|"values?"\s*:\s*\[/;
  return /^\s*[[{]/.test(head) && marks.test(head);
}

export async function openSource(path: string | DataFile, options: SpellingOptions): Promise<Source> {
  const file = typeof path === 'string' ? await openDataFile(path) : path;
  return { file, table: await openTable(isDocument(file) ? { ...file, head: '' } : file, options) };
}

/** The format of that name, or else the first that recognises the file. */
export function formatOf<F extends Format>(formats: readonly F[], source: Source, name?: string): F | undefined {
  if (name === undefined) return formats.find((format) => format.recognises(source));
  const named = formats.find((format) => format.name === name);
  if (named) return named;
  const names = formats.map((format) => format.name);
  throw new InputError(source.file.path, `"${name}" is not a format that can be read here`, suggest(name, names));
}
