import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { prepareRun } from '@cloudtick/engine';
import { generateFile, usageSeries, validateFile } from '@cloudtick/engine/workloads';
import { PAPER_JOB_TYPES } from '@cloudtick/scenario/job-types';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf, summaryOf } from '../support/simulate.ts';

const TABLE_2 =
  'Job ID,Job Type,Task ID,Task Type,Priority,Dependencies,Dependency Types,Instance ID,Instance Status,Instance Start Time,Instance End Time,CPU Required,CPU Usage,Memory Required (MB),Memory Usage (MB),GPU Required,GPU Usage,Disk Required (GB),Disk Usage (GB),VM ID,VM CPU,VM RAM,VM GPU';

const workloadOf = async (generate, more) =>
  (await prepareRun(sourceOf({ jobs: { generate }, ...more }))).jobs.workloads;

test("10,000 x 5 x 5 gives the paper's workload, and passes every check", async () => {
  const out = join(scratch(), 'workload.csv');
  const { summary, page } = await generateFile(sourceOf({ jobs: { generate: {} } }), { out, figures: true });
  for (const [name, { share }] of Object.entries(PAPER_JOB_TYPES)) {
    expect(Math.abs(summary.jobTypes[name] - share)).toBeLessThan(0.015);
  }
  expect(summary.rows / 90_000).toBeCloseTo(1, 1);
  expect(summary.meanConcurrentInstances).toBeGreaterThan(400);
  expect(summary.meanConcurrentInstances).toBeLessThan(900);
  expect(summary.jobs.meanWaitSeconds - summary.jobs.meanParentWaitSeconds).toBeLessThan(10);
  expect(summary.jobs.failed / (10_000 - summary.jobs.rejected)).toBeCloseTo(0.0615, 2);
  const lines = readFileSync(out, 'utf8').trimEnd().split('\n');
  expect(lines[0].startsWith(`${TABLE_2},`)).toBe(true);
  expect(lines).toHaveLength(summary.rows + 1);
  expect(lines[1]).toMatch(/,completed(,2024-01-01 \d\d:\d\d:\d\d){2},/);
  expect(page.sections.find(({ title }) => title === 'Checks').table.rows.map((row) => row[1])).toEqual(
    new Array(9).fill('passed'),
  );
  expect(page.sections.flatMap(({ charts = [] }) => charts.map(({ kind }) => kind))).toEqual(
    expect.arrayContaining(['bars', 'heat', 'boxes', 'points', 'time', 'graph']),
  );
});

test('a dependant starts no sooner than the buffer after its last parent', async () => {
  const types = { only: { duration: ['1h', '1h'], cpu: [1, 1], parents: ['only'], parentChance: 1 } };
  const generate = { jobs: 2, tasksPerJob: 1, window: '10m', parentBuffer: '5m', types };
  const [{ tasks }] = await workloadOf(generate);
  expect((await summaryOf({ jobs: { generate } })).jobs.makespanSeconds).toBe(tasks.submitMs[0] / 1000 + 7500);
});

test('parents come earlier, are of the listed types, and share their datacenter', async () => {
  const datacenters = ['a', 'b'].map((name) => ({ name, preset: 'cloudygui' }));
  const workloads = await workloadOf({ jobs: 2000 }, { datacenters });
  for (const { tasks, dependencies, jobTypes } of workloads) {
    expect(tasks.count / 3000).toBeCloseTo(1, 0);
    const wrong = dependencies.child.subarray(0, dependencies.count).filter((child, edge) => {
      const parent = dependencies.parent[edge];
      const [own, theirs] = [child, parent].map((row) => jobTypes[tasks.jobType[row]]);
      const isAllowed =
        tasks.submitMs[parent] < tasks.submitMs[child] && PAPER_JOB_TYPES[own].parents?.includes(theirs);
      return tasks.job[child] !== tasks.job[parent] && !isAllowed;
    });
    expect(wrong).toHaveLength(0);
  }
  const out = join(scratch(), 'two.csv');
  await generateFile(sourceOf({ datacenters, jobs: { generate: { jobs: 300 } } }), { out });
  expect((await validateFile(out)).summary.valid).toBe(true);
});

test('arrival patterns have their shapes', async () => {
  const perHour = async (arrivals) => {
    const [{ tasks }] = await workloadOf({ jobs: 20_000, tasksPerJob: 1, arrivals });
    const counts = new Array(168).fill(0);
    for (const ms of tasks.submitMs) counts[Math.floor(ms / 3_600_000)]++;
    const mean = (hours) => hours.reduce((sum, count) => sum + count) / hours.length;
    const at = (hour) => mean(counts.filter((_, index) => index % 24 === hour));
    const dispersion = mean(counts.map((count) => (count - mean(counts)) ** 2)) / mean(counts);
    return { day: at(14) / at(2), weekend: mean(counts.slice(120)) / mean(counts.slice(0, 120)), dispersion };
  };
  expect((await perHour('uniform')).dispersion).toBeCloseTo(1, 0);
  expect((await perHour('daily')).day).toBeCloseTo(4, 0);
  expect((await perHour('weekly')).weekend).toBeCloseTo(0.4, 1);
  expect((await perHour('bursty')).dispersion).toBeGreaterThan(10);
});

test('CSV, gzipped CSV and Parquet hold the same workload, and odd names stay text', async () => {
  const folder = scratch();
  const types = {
    '=SUM(1,"é")': { duration: ['1m', '9h'], cpu: ['100m', 3], memory: ['1Gi', '2Gi'], disk: ['1Gi', '3Gi'] },
  };
  const source = sourceOf({
    datacenters: [{ vms: [{ cpu: 4, speed: 1.3, count: 9 }] }],
    jobs: { generate: { jobs: 900, types } },
  });
  const usage = [];
  for (const name of ['w.csv', 'w.csv.gz', 'w.parquet']) {
    await generateFile(source, { out: join(folder, name) });
    usage.push(await usageSeries(join(folder, name), 3_600_000));
  }
  expect(usage[1]).toEqual(usage[0]);
  expect(usage[2]).toEqual(usage[0]);
  const total = ({ cpu }) => cpu.value.reduce((sum, cores) => sum + cores);
  expect(total(await usageSeries(source, 3_600_000)) / total(usage[0])).toBeCloseTo(1, 2);
  expect(readFileSync(join(folder, 'w.csv'), 'utf8')).toContain(`job_1,"'=SUM(1,""é"")",job_1_task_1,`);
});

test('the command repeats itself for a seed, replaces only its own exports, and leaves nothing after an error', async () => {
  const folder = scratch({ 'mine.csv': 'a,b\n1,2\n' });
  const generate = (...more) => [
    'generate',
    '--jobs',
    '50',
    '--tasks-per-job',
    '2',
    '--instances-per-task',
    '2',
    ...more,
  ];
  const { digest } = await cloudtickJson(generate('--seed', '7', '--out', 'w.csv', '--report', 'report'), folder);
  const first = readFileSync(join(folder, 'w.csv'), 'utf8');
  expect((await cloudtickJson(generate('--seed', '7', '--out', 'w.csv'), folder)).digest).toBe(digest);
  expect(readFileSync(join(folder, 'w.csv'), 'utf8')).toBe(first);
  expect(existsSync(join(folder, 'report/report.html'))).toBe(true);

  expect(await cloudtick(generate('--out', 'mine.csv'), folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--force'),
  });
  const tooMany = await cloudtick(['generate', '--jobs', '90000000', '--out', 'big.csv'], folder);
  expect(tooMany.status).toBe(2);
  expect(tooMany.stderr).toMatch(/--jobs.*limit/);
  expect(readdirSync(folder).sort()).toEqual(['mine.csv', 'report', 'w.csv']);
  expect(readFileSync(join(folder, 'mine.csv'), 'utf8')).toBe('a,b\n1,2\n');
});

test("a file that a flag names is found from the working folder, not from the scenario's", async () => {
  const folder = scratch({
    'study/s.json': { jobs: { trace: 'jobs.csv' } },
    'study/jobs.csv': 'id,submit_s,runtime_s,cores\n0,0,10,1\n',
    'nodes.csv': 'sn,cpu_milli,memory_mib,gpu\na,8000,1024,0\n',
  });
  expect((await cloudtickJson(['generate', 'study/s.json', '--nodes', 'nodes.csv'], folder)).rows).toBe(1);
});

test('the figures are known before the file is written, and are those of the result', async () => {
  const out = join(scratch(), 'workload.csv');
  const heard = [];
  const onFigures = ({ page }) => heard.push({ isWritten: existsSync(out), page });
  const { page } = await generateFile(sourceOf({ jobs: { generate: { jobs: 50 } } }), {
    out,
    figures: true,
    onFigures,
  });
  const butChecks = ({ sections }) => sections.map((section) => (section.title === 'Checks' ? 'Checks' : section));
  expect(heard.map(({ isWritten }) => isWritten)).toEqual([false]);
  expect(butChecks(heard[0].page)).toEqual(butChecks(page));
});

test('the tasks of jobs that arrive in turn keep their names, jobs and parents', async () => {
  const jobs = 'id,submit_s,runtime_s,cores,job,parents\na,0,1,1,x,\nb,2,1,1,y,\nc,4,1,1,x,a\nd,6,1,1,y,b;c\n';
  const out = join(scratch(), 'workload.csv');
  const { summary } = await generateFile(sourceOf({ jobs: { trace: 'jobs.csv' } }, { 'jobs.csv': jobs }), { out });
  expect(summary.jobs).toMatchObject({ submitted: 2, completed: 2 });
  const [, ...rows] = readFileSync(out, 'utf8').trimEnd().split('\n');
  expect(rows.map((row) => /^(\w+),,(\w+),.*:\d\d,(.*),1,,,,,,$/.exec(row).slice(1).join(' '))).toEqual([
    'job_1 a ',
    'job_2 b ',
    'job_1 c a',
    'job_2 d "b,c"',
  ]);
});

test('the box of CPU use and the count of saturated instances agree with the exported rows', async () => {
  const out = join(scratch(), 'workload.csv');
  const { page } = await generateFile(sourceOf({ jobs: { generate: { jobs: 200 } } }), { out, figures: true });
  const percents = Array.from(readFileSync(out, 'utf8').matchAll(/:\d\d,[\d :-]{19},([\d.]+),([\d.]+),/g))
    .map(([, required, used]) => 100 * (used / required))
    .sort((a, b) => a - b);
  const { charts } = page.sections.find(({ title }) => title === 'Instances');
  const quartiles = [0, 1, 2, 3, 4].map((quarter) => percents[Math.floor((quarter * (percents.length - 1)) / 4)]);
  expect(charts[1].boxes[0].values).toEqual(quartiles.map((percent) => expect.closeTo(percent, 1)));
  expect(charts.at(-1).series[0].values[0]).toBe(percents.filter((percent) => percent >= 85).length);
});
