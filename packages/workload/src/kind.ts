import { InputError } from '@cloudtick/kernel';
import type { ReadingInput } from '@cloudtick/scenario';
import { type DataFile, openDataFile } from './data-file.ts';
import { fragments } from './jobs/companions/fragments.ts';
import { nodes } from './jobs/companions/nodes.ts';
import { TRACE_FORMATS } from './jobs/trace.ts';
import { SERIES_FORMATS } from './series/series.ts';
import { type Format, formatOf, isDocument, openSource } from './source.ts';

export type FileKind = 'scenario' | 'jobs' | 'series' | 'nodes' | 'fragments';

/** In the order in which they are tried: the last takes any table. */
const KINDS: [FileKind, readonly Format[]][] = [
  ['jobs', TRACE_FORMATS],
  ['nodes', [nodes]],
  ['fragments', [fragments]],
  ['series', SERIES_FORMATS],
];
const SCENARIO_KEY = /^([ \t]*["']|)(version|seed|tick|datacenters|jobs|scheduler|services|predictor)["']? ?:(\s|$)/m;

/** What a file holds, by its content and whatever the options say of it. */
export async function fileKind(
  path: string,
  { format, columns }: Pick<ReadingInput, 'format' | 'columns'> = {},
): Promise<FileKind> {
  const file = await openDataFile(path).catch((cause) => {
    // What is wrong with a scenario is for the scenario's reader to say.
    if (!(cause instanceof InputError && /\.ya?ml$/i.test(path))) throw cause;
  });
  if (!file || /\.ya?ml$/i.test(path)) return 'scenario';
  if (isScenario(file)) return 'scenario';
  if (columns) return 'jobs';
  const chosen = formatOf(
    KINDS.flatMap(([, formats]) => formats),
    await openSource(file, {}),
    format,
  );
  return KINDS.find(([, formats]) => formats.includes(chosen as Format))?.[0] ?? 'series';
}

/** One JSON object that no format claims is taken for a scenario, so that a misspelt key is reported as such. */
function isScenario(file: DataFile): boolean {
  const { head, path } = file;
  if (file.isParquet || file.gzipped || /^\s*\[/.test(head)) return false;
  if (!/^\s*\{/.test(head)) return SCENARIO_KEY.test(head) || /\.json$/i.test(path);
  if (/"(services|datacenters)"\s*:\s*\[|"jobs"\s*:\s*\{/.test(head)) return true;
  const hasRecordLines = /^\s*\{.*\}[ \t]*[\r\n]\s*\{/.test(head);
  return !hasRecordLines && !isDocument(file);
}
