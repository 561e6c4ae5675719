import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { fileKind, readAllSeries, readSeries, writeTable } from '@cloudtick/workload';
import { expect, test } from 'vitest';
import { scratch, seriesTable } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';
import { ACCESS_LOG, fileOf, matrix, SERIES } from './samples.ts';

async function read(content, options = {}) {
  const { series, skipped, mended, format } = await readSeries(fileOf(content), options);
  const minutes = [...series.timeMs].map((ms) => ms / 60_000);
  return { ...series, format, minutes, values: [...series.value], skipped: skipped.byReason, mended: mended.byReason };
}

test.each(Object.keys(SERIES))('%s is recognised by content, plain or gzipped', async (format) => {
  const reading = await read(SERIES[format]);
  expect(reading).toMatchObject({ format, minutes: [0, 1, 2], values: [1.5, 1200, 3], endMs: 180_000 });
  expect(await read(gzipSync(SERIES[format]))).toEqual(reading);
  expect(await fileKind(fileOf(SERIES[format], 'data.json.txt'))).toBe('series');
});

test('Parquet and JSON records are tables', async () => {
  const file = join(scratch(), 'load');
  const time = ['2025-01-01T01:00:00+01:00', '2025-01-01T01:01:00+01:00'];
  await writeTable(file, 'parquet', 2, { time, load: Float64Array.of(4, 5) });
  const records = time.map((at, row) => ({ time: at, load: 4 + row }));
  const parquet = readFileSync(file);
  for (const content of [
    parquet,
    gzipSync(parquet),
    JSON.stringify(records),
    records.map((each) => JSON.stringify(each)).join('\n'),
  ])
    expect(await read(content)).toMatchObject({ values: [4, 5], originMs: Date.UTC(2025, 0, 1) });
});

test('a scenario is told from JSON data, whatever the name', async () => {
  const scenario = { services: [{ name: 'workflow', demand: { series: 'x' }, scaler: { metric: 'a', values: [1] } }] };
  expect(await fileKind(fileOf(JSON.stringify(scenario), 'data'))).toBe('scenario');
  expect(await fileKind(fileOf('# mine\njobs:\n  trace: x\n', 'data.txt'))).toBe('scenario');
  expect(await fileKind(fileOf('{"job": {}}', 'data.json'))).toBe('scenario');
  expect(await fileKind(fileOf(SERIES.prometheus, 'data.json'))).toBe('series');
});

test('gaps, repeats, missing values and disorder follow one rule, and are counted', async () => {
  const content = 'time,value\n60,2\n0,1\n120,9\n120,3\n180,NaN\n420,4\n480,5\n,6\n';
  expect(await read(content)).toMatchObject({
    minutes: [0, 1, 2, 7, 8],
    values: [1, 2, 3, 4, 5],
    skipped: { 'no value': 1, 'repeated time': 1, 'no time': 1 },
    mended: { 'out of order, so sorted': 1, 'gap held at the last value': 1 },
  });
  expect(await read(content, { gaps: 'zero' })).toMatchObject({
    minutes: [0, 1, 2, 3, 7, 8],
    values: [1, 2, 3, 0, 4, 5],
  });
});

const WIDE = 'time,web 1,web 2,db\n0,1,10,100\n60,2,20,200\n120,3,,300\n180,4,,400\n';

test('several candidates are listed, and are then chosen, summed, scaled and cut', async () => {
  await expect(read(WIDE)).rejects.toThrow(/has 3 series:\s+web 1\s+web 2\s+db\s+Choose with --column/);
  await expect(read(WIDE, { column: 'dB1' })).rejects.toThrow('Did you mean "db"');
  expect((await read(WIDE, { column: 'DB', scale: 0.5 })).values).toEqual([50, 100, 150, 200]);
  expect((await read(WIDE, { column: 'web*' })).values).toEqual([11, 22, 3, 4]);
  expect((await read(WIDE, { sum: true, from: '1m', to: '3m' })).values).toEqual([222, 303]);
  expect((await read(WIDE, { column: 'db', last: 120_000 })).values).toEqual([300, 400]);
  expect((await read(WIDE, { column: 'db', step: 120_000 })).values).toEqual([150, 350]);
  expect((await readAllSeries(fileOf(WIDE))).map(({ name }) => name)).toEqual(['web 1', 'web 2', 'db']);
});

test('a long table is parted by its labels, but a column of remarks parts nothing', async () => {
  const long = 'time,pod,cpu\n0,a,1\n0,b,10\n60,a,2\n60,b,20\n';
  await expect(read(long)).rejects.toThrow(/has 2 series:\s+pod=a\s+pod=b/);
  expect((await read(long, { labels: { pod: 'b' } })).values).toEqual([10, 20]);
  expect((await read(long, { sum: true })).values).toEqual([11, 22]);
  expect((await read('time,cpu,note\n0,1,calm\n60,2,busy\n')).values).toEqual([1, 2]);
  const numbered = `time,vm,cpu\n${Array.from({ length: 20 }, (_, row) => `${60 * (row >> 1)},${row % 2},1\n`).join('')}`;
  await expect(read(numbered, { column: 'cpu' })).rejects.toThrow('10 of its 20 rows repeat the time');
  expect((await read(numbered, { labels: { vm: '*' }, sum: true })).values).toEqual(Array(10).fill(2));
});

test('in a sum, a pod that has ended or is away counts as zero, and an outage of all is a gap', async () => {
  const away = [1, 1, 1, null, null, null, 1, 1];
  const pods = matrix([{ pod: 'a' }, 0, away], [{ pod: 'b' }, 0, [10, null, 10, 10]], [{ pod: 'c' }, 10, [100, 100]]);
  expect(await read(pods, { sum: true })).toMatchObject({
    minutes: [0, 1, 2, 3, 6, 7, 8, 9, 10, 11],
    values: [11, 11, 11, 10, 1, 1, 0, 0, 100, 100],
  });
});

test('each counter restarts on its own before the sum, in a run too', async () => {
  const name = { __name__: 'cpu_seconds_total' };
  const pods = matrix(
    [{ ...name, pod: 'a' }, 0, [600, 660, 30, 90]],
    [{ ...name, pod: 'b' }, 1, [9000, 9120, 9240, 9360]],
  );
  expect(await read(pods, { sum: true })).toMatchObject({
    values: [1, 2.5, 3, 2],
    mended: { 'restart of a running total': 1 },
  });
  expect((await read(pods, { labels: { pod: 'a' }, counter: false })).values).toEqual([600, 660, 30, 90]);
  const demand = { series: 'pods', unit: 'counter', sum: true };
  const { services } = await summaryOf({ services: [{ demand }] }, { pods: pods.replaceAll('_total', '') });
  expect(services[0].requests).toBeCloseTo(510);
});

test("a sum of cAdvisor's series counts each container once", async () => {
  const labels = [
    { pod: 'a', container: 'app' },
    { pod: 'a' },
    { pod: 'a', container: 'POD' },
    { id: '/kubepods' },
    { pod: 'b' },
  ];
  const raw = matrix(...labels.map((each, at) => [{ __name__: 'container_memory_rss', ...each }, 0, [10 ** at, 0]]));
  expect((await read(raw, { sum: true })).values).toEqual([10_001, 0]);
});

test('averaging over a longer step keeps the number of requests', async () => {
  const demand = { series: 'load', unit: 'count', step: '2m' };
  const { services } = await summaryOf({ services: [{ demand }] }, { load: seriesTable([60, 120, 180]) });
  expect(services[0].requests).toBeCloseTo(360);
});

test('rows with no times are counted off by the step', async () => {
  await expect(read('load\n1\n2\n')).rejects.toThrow(/no column of times.*\n.*--step/);
  expect(await read('load\n1,5\n2\n\n""\n4\n', { step: 60_000 })).toMatchObject({
    minutes: [0, 1, 3],
    values: [1.5, 2, 4],
  });
});

test('requests are counted into a rate, and their sizes never pass for one', async () => {
  expect(await read(ACCESS_LOG)).toMatchObject({ format: 'access-log', values: [2 / 60, 0, 1 / 60] });
  expect((await read(ACCESS_LOG, { labels: { path: '/api*' } })).values).toEqual([1 / 60, 0, 1 / 60]);
  const timeOf = (row) => 1_700_000_040 + ((row * row * 7919) % 8009);
  const log = `time,latency\n${Array.from({ length: 200 }, (_, row) => `${timeOf(row)},5\n`).join('')}`;
  await expect(read(log)).rejects.toThrow(/irregular times\n.*--count-rows/);
  const { values } = await read(log, { countRows: true, step: 10_000 });
  expect(values.reduce((sum, rate) => sum + 10 * rate, 0)).toBeCloseTo(200);
});

test("CloudWatch's statistics are a choice", async () => {
  const Datapoints = [1, 0].map((at) => ({
    Timestamp: `2025-01-01T00:0${at}:00Z`,
    Sum: 10 + at,
    Average: at,
    ExtendedStatistics: { p99: 5 },
  }));
  await expect(read(JSON.stringify({ Datapoints }))).rejects.toThrow(/Average\s+Sum\s+p99/);
  expect((await read(JSON.stringify({ Datapoints }), { column: 'sum' })).values).toEqual([10, 11]);
});

test('series that are read side by side share one window, and those outside it are left out', async () => {
  const file = fileOf('time_min,old,new\n0,1,\n1,2,\n2,3,4\n3,,5\n4,,6\n');
  const each = async (options) =>
    (await readAllSeries(file, options)).map(({ name, series }) => [name, ...series.value]);
  expect(await each({ last: 120_000 })).toEqual([['new', 5, 6]]);
  expect(await each({ from: '1m' })).toEqual([
    ['old', 2, 3],
    ['new', 4, 5, 6],
  ]);
});

test('spaces between cells are not taken for marks between thousands', async () => {
  const spaced = '60 110\n120 120\n180 130\n';
  await expect(read(spaced, { step: 60_000 })).rejects.toThrow('has spaces between its cells, as in "60 110"');
  await expect(read('time value\n0 1.5\n60 2\n')).rejects.toThrow('has spaces between its cells');
  expect((await read(spaced, { step: 60_000, decimal: 'comma' })).values[0]).toBe(60_110);
  expect((await read(`requests\n${spaced}`, { step: 60_000 })).values[0]).toBe(60_110);
});

test("Kibana's dates are read, and what is no series is told what it lacks", async () => {
  const kibana = '@timestamp per minute,Count\n"Jan 1, 2025 @ 00:00:00.000",5\n"Jan 1, 2025 @ 00:01:00.000",6\n';
  expect(await read(kibana)).toMatchObject({ originMs: Date.UTC(2025, 0, 1), minutes: [0, 1] });
  await expect(read('id,submit,runtime\n1,0,5\n2,0,5\n')).rejects.toThrow('--map submit=');
  await expect(read('[[0,1],[60,2]]')).rejects.toThrow('not of records');
  await expect(read('{"metric":{},"values":[1,2]}')).rejects.toThrow('has no list of series');
});

test('a run that outlasts its series says so', async () => {
  const scenario = { duration: '1d', services: [{ demand: { series: 'a.csv' } }] };
  const { assumptions } = await summaryOf(scenario, { 'a.csv': SERIES.table });
  expect(assumptions).toContain('service: it ends with its demand, after 3m.');
});

test("a service's summary has the date of time 0, if its series has dates", async () => {
  const services = ['a', 'b'].map((name) => ({ name, demand: { series: `${name}.csv` } }));
  const files = { 'a.csv': 't,v\n2025-01-02,1\n2025-01-03,1\n', 'b.csv': 'time_h,v\n5,1\n6,1\n' };
  const summary = await summaryOf({ services }, files);
  expect(summary.services.map(({ start }) => start)).toEqual(['2025-01-02T00:00:00.000Z', null]);
});

test('zone offsets give the same times in a clean file as in an untidy one', async () => {
  const rows = ['2025-01-01T05:30:00.1239+0530,1', '2024-12-31 14:01:00.123-10:00,2', 'None,3'];
  for (const extra of [[], ['# a comment']]) {
    const reading = await read(['time,v', ...rows, ...extra].join('\n'));
    expect(reading).toMatchObject({ originMs: Date.UTC(2025, 0, 1) + 123, minutes: [0, 1], skipped: { 'no time': 1 } });
  }
});
