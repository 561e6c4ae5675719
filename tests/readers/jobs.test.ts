import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { joinRows } from '@cloudtick/kernel';
import { fileKind, readTrace, streamTrace, writeTable } from '@cloudtick/workload';
import { expect, test } from 'vitest';
import { jobTable, scratch } from '../support/scratch.ts';
import { summaryOf } from '../support/simulate.ts';
import { fileOf, JOBS } from './samples.ts';

/** A trace as plain lists, with its edges as `child<parent` by id. */
async function read(content, options = {}) {
  const { tasks, dependencies, ids, skipped, mended, ...rest } = await readTrace(fileOf(content), options, true);
  const columns = Object.entries(tasks).flatMap(([name, column]) =>
    ArrayBuffer.isView(column) ? [[name, [...column]]] : [],
  );
  const edges = [...(dependencies?.child ?? [])].map((child, at) => `${ids[child]}<${ids[dependencies.parent[at]]}`);
  return {
    ...rest,
    ...Object.fromEntries(columns),
    qos: tasks.qos.map((each) => [...each]),
    ids,
    edges: edges.sort(),
    skipped: skipped.byReason,
    mended: mended.byReason,
  };
}

const EXPECTED = {
  native: {
    ids: ['a', 'c', 'b'],
    runtimeMs: [10_500, 30_000, 20_000],
    cpuMillis: [1000, 2000, 500],
    memoryMib: [512, 1024, 0],
    edges: ['b<a', 'c<a', 'c<b'],
    user: [0, 0, 1],
    jobTypes: ['etl', 'web'],
    qosNames: ['Speed'],
    qos: [[0.25, 7, 0.001]],
    datacenter: [0, 1, -1],
  },
  swf: {
    cpuMillis: [4000, 2000],
    estimateMs: [200_000, 30_000],
    hosts: [{ cpu: 8 }],
    originMs: 1e12,
    skipped: { 'part of a job': 1, 'unknown run time': 1 },
  },
  slurm: {
    ids: ['7', '8_1'],
    submitMs: [0, 60_000],
    runtimeMs: [90_000_000, 30_000],
    estimateMs: [172_800_000, 30_000],
    memoryMib: [8192, 100],
    gpuMillis: [1000, 0],
    skipped: { 'job step': 1, 'never started': 1, 'still running': 1 },
  },
  alibaba2017: { submitMs: [0, 25_000], instances: [10, 1], cpuMillis: [500, 1000], jobTasks: [2, 2] },
  alibaba2018: {
    submitMs: [0, 0, 0, 5000],
    jobTasks: [3, 3, 3, 1],
    edges: ['j_1/J3_1_2<j_1/M1', 'j_1/J3_1_2<j_1/R2_1', 'j_1/R2_1<j_1/M1'],
    skipped: { 'status failed': 1 },
  },
  'alibaba-gpu': {
    runtimeMs: [100_000, 20_000],
    gpuMillis: [2000, 250],
    priority: [1, 4],
    skipped: { 'never scheduled': 1 },
  },
  google2011: {
    submitMs: [0, 4000],
    runtimeMs: [3000, 10_000],
    priority: [3, 3],
    skipped: { 'ended with no start in the file': 1 },
  },
  'azure-vms': { cpuMillis: [2000, 24_000], memoryMib: [3584, 65_536], cpuShare: [0.25, 0.5] },
  'azure-functions': { submitMs: [0, 5000], runtimeMs: [4000, 500] },
  cloudygui: {
    instances: [2, 1],
    submitMs: [0, 1_200_000],
    diskMib: [1024, 1024],
    edges: ['t2<t1'],
    skipped: { 'never started': 1 },
  },
  opendc: { submitMs: [0, 30_000], memoryMib: [2048, 1024], originMs: 1.6e12 },
  wfformat: { runtimeMs: [0, 1500, 4000], cpuMillis: [1000, 2000, 1000], edges: ['b<a', 'c<a'], jobTasks: [3, 3, 3] },
};

test.each(Object.keys(JOBS))('%s is recognised by content, plain or gzipped, and runs', async (format) => {
  const trace = await read(JOBS[format]);
  expect(trace).toMatchObject({ format, ...EXPECTED[format] });
  expect(await read(gzipSync(JOBS[format]))).toEqual(trace);
  expect(await fileKind(fileOf(JOBS[format]))).toBe('jobs');
  const datacenters = format === 'native' ? [{ name: 'east' }, { name: 'west' }] : [];
  const content = format === 'native' ? JOBS.native.replace(',west', ',east') : JOBS[format];
  const { jobs } = await summaryOf({ datacenters, jobs: { trace: 'trace' } }, { trace: content });
  expect(jobs.completed).toBe(jobs.submitted);
});

test('a header on a trace that has none of its own changes nothing, in any column order', async () => {
  const rows = `task_name,instance_num,job_name,task_type,status,start_time,end_time,plan_cpu,plan_mem\n${JOBS.alibaba2018}`;
  const reversed = rows.replace(/.+/g, (line) => line.split(',').reverse().join());
  expect(await read(reversed)).toEqual(await read(JOBS.alibaba2018));
});

test('normalised requests are scaled to the machine that is given', async () => {
  expect(await read(JOBS.google2011, { machineCpu: 32_000, machineMemory: 4096 })).toMatchObject({
    cpuMillis: [16_000, 16_000],
    memoryMib: [1024, 1024],
  });
});

test('nodes and fragments are read only when they are named', async () => {
  const folder = scratch({
    'nodes.csv': 'sn,cpu_milli,memory_mib,gpu,model\nn0,8000,1024,2,T4\nn1,8000,1024,2,T4\n',
    tasks: JOBS.opendc,
  });
  const fragments = join(folder, 'fragments.parquet');
  await writeTable(fragments, 'parquet', 2, {
    id: ['1', '1'],
    duration: Float64Array.of(45_000, 15_000),
    cpu_usage: Float64Array.of(0, 4000),
  });
  expect((await readTrace(join(folder, 'tasks'))).tasks.cpuShare).toBeUndefined();
  expect(await read(JOBS.opendc, { fragments })).toMatchObject({ cpuShare: [0.25, 1] });
  expect((await read(JOBS['alibaba-gpu'], { nodes: join(folder, 'nodes.csv') })).hosts).toEqual([
    { count: 2, cpu: 8, memory: '1024Mi', gpu: 2 },
  ]);
});

test('any table is read through a mapping', async () => {
  const table =
    'Name;Queued;Wall time (min);CPUs;RAM\nx;14.02.2025 10:00;1,5;2;0,5\ny;14.02.2025 09:00;2;4;1\nz;14.02.2025 11:00;;1;1\n';
  const columns = { id: 'name', submit: 'Queued', runtime_s: 'Wall time (min)', cores: 4, memory_gb: 'RAM' };
  expect(await read(table, { columns })).toMatchObject({
    ids: ['y', 'x'],
    submitMs: [0, 3_600_000],
    runtimeMs: [120_000, 90_000],
    memoryMib: [1024, 512],
    skipped: { 'no run time': 1 },
  });
  await expect(read(table)).rejects.toThrow(/not in a known format of jobs\n.*Its columns are Name, Queued.*--map/);
  await expect(read(table, { columns: { ...columns, cores: 'CPU' } })).rejects.toThrow(/Did you mean "CPUs"/);
});

test('a window replays only what remained of running work', async () => {
  const rows = ['0,100,1,', '0,10,1,', '0,30,1,0', '60,5,1,1', '200,5,1,'];
  expect(await read(jobTable(rows, 'submit_s,runtime_s,cores,parents'), { from: '40s', to: '200s' })).toMatchObject({
    ids: ['0', '2', '3'],
    submitMs: [0, 0, 20_000],
    runtimeMs: [60_000, 30_000, 5000],
    edges: ['2<0'],
    skipped: { 'outside the window': 2 },
  });
  expect((await read(jobTable(['0,100,1', '0,10,1']), { from: '60s' })).runtimeMs).toEqual([40_000]);
  // The first job waited 50 s on the real machine, so at 60 s it had 90 s to go.
  const log = JOBS.swf.replace('\n3 20 0 -1', '\n3 70 0 5');
  expect(await read(log, { from: '2001-09-09T01:47:40Z' })).toMatchObject({
    runtimeMs: [90_000, 5000],
    submitMs: [0, 10_000],
  });
  await expect(read(log, { from: '1d' })).rejects.toThrow(/window is empty\n.*runs from 2001-09-09T01:46:40Z/);
});

test('a stream gives the rows of a whole reading, also when the file turns untidy part way', async () => {
  const rows = Array.from({ length: 7000 }, (_, row) => `${row},${row % 7},${1 + (row % 3)}`);
  const clean = jobTable(rows);
  const untidy = clean.replace('\n4500,', '\n,,,\r\n  \n# 1,2,3,4\n4500,').replace(',6000,', ',"6 000",');
  const { tasks } = await readTrace(fileOf(clean));
  for (const content of [clean, untidy]) {
    const pieces = [];
    for await (const batch of (await streamTrace(fileOf(content))).batches) pieces.push(batch.tasks);
    expect(joinRows(pieces)).toEqual(tasks);
    expect((await readTrace(fileOf(content))).tasks).toEqual(tasks);
  }
  await expect(readTrace(fileOf(`Title\n\n${untidy.replace(',6500,', ',-1,')}`))).rejects.toThrow(
    'data:6507: submit_s is negative',
  );
});

test.each([
  [
    'an unknown parent',
    jobTable(['0,1,1,', '0,1,1,7'], 'submit_s,runtime_s,cores,parents'),
    'data:3: parent "7" is not in the file',
  ],
  ['a missing id', 'id,submit_s,runtime_s,cores,parents\n,0,1,1,\n', 'data:2: id is empty'],
  ['a missing column', 'id,submit_s,cores\n1,2,3\n', 'data:1: has no "runtime_s" column'],
  ['a column twice', 'submit_s,runtime_s,cores,Cores\n1,2,3,4\n', 'two columns named "cores"'],
  ['an unquoted decimal comma', jobTable(['0,1,1', '0,1,5,2']), 'data:3: has more cells than the 4 columns'],
  ['an open quote', 'submit_s,runtime_s,cores,note\n0,1,1,"x\n0,1,1,y\n0,1,1,z\n', 'data:2: a quote is opened here'],
  ['a row cut short', `${jobTable(['0,1,1'])}1,5`, 'data:3: runtime_s is empty'],
  ['a row of totals', `${jobTable(['0,1,1'])}Total,0,1,1\n`, 'ends in a row of totals'],
  ['a header alone', jobTable([]), 'holds no usable jobs'],
  ["sacct's aligned output", 'JobID   Elapsed\n------- -------\n1       00:01\n', 'sacct -a -P'],
  ['UTF-16', Buffer.from(`\ufeff${jobTable(['0,1,1'])}`, 'utf16le'), 'is not UTF-8 text'],
])('%s is refused with its place', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("the unit of a spreadsheet's dates leaves a run time in the unit of its heading", async () => {
  const table = 'Queued,Wall time (min)\n45688.5,3\n45688.75,4\n';
  expect(await read(table, { columns: { submit: 1, runtime: 2 }, timeUnit: 'd' })).toMatchObject({
    submitMs: [0, 6 * 3_600_000],
    runtimeMs: [180_000, 240_000],
  });
});

test('a mapping outranks what a heading suggests', async () => {
  const table = 'Queued,Took,Cores,Instances\n0,10,500,4\n5,10,250,2\n';
  const times = { submit: 1, runtime: 2 };
  expect((await read(table, { columns: { ...times, millicores: 'Cores' } })).cpuMillis).toEqual([500, 250]);
  expect((await read(table, { columns: { ...times, cores: 'Instances' } })).coreSeconds).toBe(60);
});

test("sacct's steps are not counted again once a spreadsheet has given them decimal commas", async () => {
  const rows = ['7', '7,1'].map((id) => `${id};2025-03-01T10:00:00;00:30:00;4`);
  expect(await read(['JobID;Start;Elapsed;NCPUS', ...rows].join('\n'))).toMatchObject({ skipped: { 'job step': 1 } });
});

test('Unix times in submit_s keep their clock, with a note whose advice works', async () => {
  const file = fileOf(jobTable(['1735689600,10,1', '1735689605,10,1']));
  expect([...(await readTrace(file)).notes].join()).toContain('--map submit=submit_s');
  expect([...(await readTrace(file, { columns: { submit: 'submit_s' } })).tasks.submitMs]).toEqual([0, 5000]);
});

test("an export's rows of one task with no instance ids are refused, not taken for attempts at one instance", async () => {
  const row = 'j1,t1,,2024-01-01 00:00:00,2024-01-01 00:01:00,1\n';
  const head = 'Job ID,Task ID,Instance ID,Instance Start Time,Instance End Time,CPU Required\n';
  expect((await read(head + row)).runtimeMs).toEqual([60_000]);
  await expect(read(head + row + row)).rejects.toThrow(/:3: has no instance id/);
});
