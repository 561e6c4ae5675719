import type { DataFile, WorkRequest } from './requests.ts';

export const WORKLOAD_FILE = 'workload.csv';

/** The flags that are not spelt as their reading option is. */
const FLAGS: Record<string, string> = { labels: 'label', columns: 'map' };

/** The command that does the same work from the workspace, once the scenario is saved as `scenarioFile`. */
export function commandLine(request: WorkRequest, scenarioFile: string): string {
  const subject = 'file' in request ? request.file.path : scenarioFile;
  const words = ['cloudtick', request.kind, subject.replace(/^-/, './-'), ...flagsOf(request)];
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}

function flagsOf(request: WorkRequest): string[] {
  switch (request.kind) {
    case 'compare':
      return flags({ [request.of]: request.policies.join(), seeds: request.seeds, load: request.load });
    case 'sweep':
      return flags({ vary: request.vary, seeds: request.seeds });
    case 'tune':
      return flags({ maxOverload: request.maxOverload });
    case 'generate':
      return flags({ out: WORKLOAD_FILE, report: 'workload-report' });
    case 'forecast':
      return flags({ model: request.model, horizon: request.horizon, ...request.file.reading });
    case 'validate':
      return flags(request.file.reading);
    default:
      return [];
  }
}

function flags(options: DataFile['reading']): string[] {
  return Object.entries(options).flatMap(([key, value]) => {
    const flag = `--${FLAGS[key] ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (value === undefined || value === null || value === false) return [];
    if (value === true) return flag;
    const isPairs = typeof value === 'object' && !Array.isArray(value);
    const values = isPairs ? Object.entries(value).map((pair) => pair.join('=')) : [value].flat();
    return values.flatMap((each) => [flag, String(each)]);
  });
}
