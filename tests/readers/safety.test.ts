import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { runScenario } from '@cloudtick/engine';
import { inspectFile } from '@cloudtick/engine/inspect';
import { renderText } from '@cloudtick/results';
import { ScenarioSource } from '@cloudtick/scenario';
import { readSeries, readTrace } from '@cloudtick/workload';
import { connect, quoteText } from '@cloudtick/workload/database';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';
import { fileOf, JOBS, SERIES } from './samples.ts';

const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=128' };

test('a gzip bomb and an alias bomb are refused within a small heap', async () => {
  const rows = gzipSync('0,0,1,1\n'.repeat(1_000_000));
  const levels = Array.from(
    { length: 12 },
    (_, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`)}]`,
  );
  const folder = scratch({
    // Four gigabytes once unpacked.
    'jobs.csv.gz': Buffer.concat([gzipSync(jobTable([])), ...Array(500).fill(rows)]),
    'aliases.yaml': ['l0: &l0 x', ...levels].join('\n'),
  });
  expect(await cloudtick(['run', 'jobs.csv.gz'], folder, SMALL_HEAP)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('past the limit for gzip'),
  });
  expect(await cloudtick(['run', 'aliases.yaml'], folder, SMALL_HEAP)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('alias'),
  });
});

test('input past a limit is refused, and the limit is named', async () => {
  await expect(readSeries(fileOf(`${'c,'.repeat(20_000)}\n`))).rejects.toThrow('limit of 10000 columns');
  await expect(readTrace(fileOf(`${jobTable(['0,1,1'])}${'x'.repeat(5e6)},0,1,1\n`))).rejects.toThrow(
    'limit of 2 MB for a line',
  );
  await expect(readTrace(fileOf(JOBS.swf + '1'.repeat(5e6)))).rejects.toThrow('limit of 2 MB for a line');
  await expect(readTrace(fileOf(jobTable(['0,1,1e9'])))).rejects.toThrow('data:2: cores is past the limit of 2000000');
  await expect(readSeries(fileOf(seriesTable([1, 2], 1e6)), { step: 1 })).rejects.toThrow('limit of 20000000 samples');
  const json = fileOf(SERIES.prometheus.padEnd(300_000));
  truncateSync(json, 300e6);
  await expect(readSeries(json)).rejects.toThrow('limit of 256 MB for JSON');
});

test('a path is one file, never a pattern or SQL', async () => {
  const folder = scratch({ 'a.csv': jobTable(['0,1,1', '0,1,1']), 'cores=9/a.csv': jobTable(['0,1,1']) });
  for (const name of ['*.csv', '[a].csv', '?.csv', "'); SELECT 1; --.csv", 'cores=9/a.csv']) {
    writeFileSync(join(folder, name), jobTable(['0,1,3']));
    expect([...(await readTrace(join(folder, name))).tasks.cpuMillis]).toEqual([3000]);
  }
  mkdirSync(join(folder, 'inner'));
  writeFileSync(join(folder, 'inner', '..\\[a].csv'), jobTable(['0,1,3']));
  await expect(readTrace(join(folder, 'inner', '..\\[a].csv'))).rejects.toThrow('backslash');
});

test.each(['trace', 'nodes', 'fragments'])('a confined scenario cannot name outside %s', async (key) => {
  const folder = scratch({ 'inside/tasks': JOBS.opendc, outside: JOBS.opendc });
  const inside = join(folder, 'inside');
  const source = new ScenarioSource({ jobs: { trace: 'tasks', [key]: '../outside' } }, 'test', inside);
  await expect(runScenario(source.confinedTo({ folders: [inside], hosts: [] }))).rejects.toThrow(/outside (the|this)/);
});

test("a heading stays text in queries and in the terminal, and an id in a spreadsheet's cell", async () => {
  const heading = `x'"); DROP TABLE t; --\u001b[2J`;
  const file = fileOf(`time,"${heading.replace('"', '""')}"\n0,1\n60,2\n`);
  const { summary, page } = await inspectFile(file, { column: heading });
  expect(summary).toMatchObject({ mean: 1.5, name: expect.stringContaining('DROP TABLE') });
  expect(renderText(page)).not.toContain('\u001b');

  const folder = scratch({ 'jobs.csv': 'id,submit_s,runtime_s,cores,job_type\n=1+1,0,1,1,<img src=x>\n' });
  await cloudtickJson(['run', 'jobs.csv', '--out', 'out', '--instances'], folder);
  expect(readFileSync(join(folder, 'out/instances.csv'), 'utf8')).toMatch(/^"?'=1\+1/m);
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).not.toContain('<img');
});

test("Parquet's own times are read in UTC", async () => {
  const file = join(scratch(), 'load');
  const { duckdb, connection } = await connect();
  await duckdb.query(
    connection,
    `COPY (SELECT TIMESTAMPTZ '2025-06-01 12:00:00+02' + INTERVAL (n) MINUTE AS moment, n::INTEGER AS load FROM range(3) t(n)) TO ${quoteText(file)} (FORMAT parquet)`,
  );
  duckdb.disconnect_sync(connection);
  expect(await cloudtickJson(['inspect', file], undefined, { TZ: 'Asia/Kolkata' })).toMatchObject({
    start: '2025-06-01T10:00:00Z',
    max: 2,
  });
});
