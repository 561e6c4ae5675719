import { readSeries, readTrace } from '@cloudtick/workload';
import { expect, test } from 'vitest';
import { cloudtickJson } from '../support/cli.ts';
import { fileOf, SERIES } from './samples.ts';

const JOBS = 'id,submit_s,runtime_s,cores\n1,0,1200.25,0.5\n2,7,30,2\n3,9,45,1\n';
const cells = (change) => (text) => text.replace(/[^,\n]+/g, change);
const semicolons = (text) => text.replaceAll(',', ';');
const commas = (text) => semicolons(text).replace(/(\d)\.(\d)/g, '$1,$2');

const SAVINGS = {
  'a byte-order mark and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'old Mac line ends': (text) => text.replaceAll('\n', '\r'),
  'mixed line ends': (text) => text.replace('\n', '\r\n').trimEnd(),
  tabs: (text) => text.replaceAll(',', '\t'),
  semicolons,
  'decimal commas': commas,
  'decimal commas and points between thousands': (text) => commas(text).replace('1200', '1.200'),
  'commas between thousands': (text) => text.replace(/1200[.\d]*/, (number) => `"1,${number.slice(1)}"`),
  quotes: cells('"$&"'),
  spaces: cells(' $& '),
  capitals: (text) => text.toUpperCase(),
  'empty rows': (text) => `\n${text.replaceAll('\n', '\n\n,\n  \n')}`,
  'a title and details': (text) => `Monthly "load, by us\nExported,2025-02-01\n\n${text}`,
  'a date for a title': (text) => `2025-02-01\n${text}`,
  "Excel's hint": (text) => `sep=;\n${semicolons(text)}`,
  comments: (text) => `# made by hand, in haste\n${text.replaceAll('\n', '\n# one, two, three, four, five\n')}`,
  'a code fence': (text) => `\`\`\`csv\n${text}\`\`\`\n`,
  'an empty last column': (text) => text.replaceAll('\n', ',\n'),
  'reversed columns': (text) => text.replace(/.+/g, (line) => line.split(',').reverse().join()),
  'an index column': (text) =>
    text
      .split('\n')
      .map((line, at) => line && `${at ? at - 1 : ''},${line}`)
      .join('\n'),
};

test.each(Object.keys(SAVINGS))("%s: the clean file's result", async (name) => {
  const saved = SAVINGS[name];
  expect((await readTrace(fileOf(saved(JOBS)))).tasks).toEqual((await readTrace(fileOf(JOBS))).tasks);
  expect((await readSeries(fileOf(saved(SERIES.table)))).series).toEqual(
    (await readSeries(fileOf(SERIES.table))).series,
  );
});

const timed = (...times) => fileOf(`time,value\n${times.map((time) => `"${time}",1\n`).join('')}`);
const FIRST_MS = Date.UTC(2025, 0, 13, 23, 59);

test.each([
  ['2025-01-13T23:59:00.000Z', '2025-01-14T00:00:00Z'],
  ['2025-01-14T05:29:00+05:30', '2025-01-13 19:00 -0500'],
  ['2025/1/13 23:59 UTC', '2025/1/14'],
  ['13.01.2025 23:59', '14.01.2025 0:00'],
  ['13/01/25 23:59:00', '14/01/25 00:00:00'],
  ['1/13/2025, 11:59:00 PM', '1/14/2025, 12:00:00 AM'],
  ['13-Jan-2025 23:59', 'January 14, 2025 00:00'],
  ['Mon, 13 Jan 2025 23:59:00 GMT', 'Tue Jan 14 2025 01:00:00 GMT+0100 (Central European Standard Time)'],
  ['202501132359', '202501140000'],
  ...[1e-3, 1, 1e3, 1e6].map((factor) => [FIRST_MS * factor, (FIRST_MS + 60_000) * factor]),
])('times like %s', async (...times) => {
  expect((await readSeries(timed(...times))).series).toMatchObject({ originMs: FIRST_MS, stepMs: 60_000 });
});

test('a date and a time of day may have a column each', async () => {
  const { series } = await readSeries(fileOf('Date,Time,Load\n2025-01-13,23:59,1\n2025-01-14,00:00,2\n'));
  expect(series).toMatchObject({ originMs: FIRST_MS, stepMs: 60_000 });
});

test('one telling date, however late, settles whether the day comes first', async () => {
  const days = Array.from({ length: 13 * 24 }, (_, hour) => `${1 + Math.floor(hour / 24)}/02/2025 ${hour % 24}:00`);
  expect((await readSeries(timed(...days))).series).toMatchObject({ originMs: Date.UTC(2025, 1, 1), count: 312 });
});

test('what could be read in two ways is refused, with the option that settles it', async () => {
  const dates = timed('01/02/2025 00:00', '02/02/2025 00:00');
  await expect(readSeries(dates)).rejects.toThrow(
    /data:2: time: "01\/02\/2025 00:00" could have its day or.*\n.*--date-order/,
  );
  expect((await readSeries(dates, { dateOrder: 'mdy' })).series.originMs).toBe(Date.UTC(2025, 0, 2));

  const numbers = fileOf('time;value\n0;987\n60;1.234\n');
  await expect(readSeries(numbers)).rejects.toThrow(/data:3: value: "1.234" could mean 1.234 or 1234\n.*--decimal/);
  expect((await readSeries(numbers, { decimal: 'comma' })).series.value[1]).toBe(1234);

  await expect(readSeries(fileOf('time\tvalue\n0\t987\n60\t1.234\n'))).rejects.toThrow('--decimal');
  await expect(readSeries(fileOf('1700000000,oops\n1700000060,1\n1700000120,1\n'))).rejects.toThrow(
    'data:1: is neither',
  );

  const serials = timed(45_670.5, 45_670.75);
  await expect(readSeries(serials)).rejects.toThrow('--time-unit d');
  expect((await readSeries(serials, { timeUnit: 'd' })).series.originMs).toBe(Date.UTC(2025, 0, 13, 12));

  await expect(readSeries(timed('2025-01-13 10:00 EST', '2025-01-13 11:00 EST'))).rejects.toThrow('is not a time');
  await expect(readSeries(timed('2025-02-28', '2025-02-29'))).rejects.toThrow(
    'data:3: time: "2025-02-29" is not a time',
  );
});

test("Grafana's formatted rates keep their prefixes", async () => {
  const { series } = await readSeries(fileOf('Time,web\n0,950 req/s\n60,1.25K req/s\n'));
  expect([...series.value]).toEqual([950, 1250]);
});

test("the machine's time zone and locale change nothing", async () => {
  // The first of these hours does not exist in New York.
  const file = timed('2025-03-09 02:30', '2025-03-09 03:30', '2025-03-09T05:30:00+01:00');
  const env = { TZ: 'America/New_York', LC_ALL: 'de_DE.UTF-8' };
  expect(await cloudtickJson(['inspect', file], undefined, env)).toMatchObject({
    start: '2025-03-09T02:30:00Z',
    spanSeconds: 7200,
  });
});
