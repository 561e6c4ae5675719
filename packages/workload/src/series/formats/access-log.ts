import { InputError, suggest } from '@cloudtick/kernel';
import { eachLine } from '../../data-file.ts';
import { dateIn } from '../../tables/times.ts';
import { matches } from '../choice.ts';
import { Requests } from '../requests.ts';
import type { SeriesFormat } from '../series-format.ts';

const ENTRY =
  /^[^[]* \[(?<time>\d\d\/\w{3}\/\d{4}:[\d:]{8} [+-]\d{4})\] "(?<method>[^ "]*) ?(?<path>[^ "]*)(?:[^"]*" (?<status>\d{3}))?/;
const LABELS = ['method', 'path', 'status'];

/** The Common and Combined Log Formats, as Apache and nginx write them. */
export const accessLog: SeriesFormat = {
  name: 'access-log',
  units: 'requests per second',
  recognises: ({ file }) => file.head.split('\n', 5).some((line) => ENTRY.test(line)),

  async read(context) {
    const { file, options, skipped } = context;
    const wanted = Object.entries(options.labels ?? {});
    const unknown = wanted.find(([key]) => !LABELS.includes(key));
    if (unknown) throw new InputError(file.path, `has no label "${unknown[0]}"`, suggest(unknown[0], LABELS));
    const requests = new Requests(context);
    let latest = { text: '', timeMs: Number.NaN };
    await eachLine(file, (line) => {
      const entry = ENTRY.exec(line)?.groups;
      if (!entry) return skipped.add('not a log entry');
      if (!wanted.every(([key, pattern]) => matches(String(pattern), entry[key] ?? '')))
        return skipped.add('other labels');
      if (entry.time !== latest.text) latest = { text: entry.time, timeMs: dateIn(entry.time) ?? Number.NaN };
      requests.add(latest.timeMs);
    });
    return [requests.rate()];
  },
};
