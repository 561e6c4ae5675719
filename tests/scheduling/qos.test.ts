import { prepareRun } from '@cloudtick/engine';
import { compare } from '@cloudtick/engine/experiments';
import { qosFigures } from '@cloudtick/results';
import { ScenarioSource } from '@cloudtick/scenario';
import { distanceOf, efficiency, needOf, readQos, satisfactionOf, weighByAhp } from '@cloudtick/scheduler/qos';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { jobTable } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';
import { schedule, stretchesOf } from './stretches.ts';

const example = (name) => ScenarioSource.read(`${ROOT}examples/scheduling/${name}.yaml`);
const rounded = (values, digits) => Array.from(values, (value) => Number(value.toFixed(digits)));
const JUDGEMENTS = [
  [1, '1/4', '1/2', '1/2'],
  [4, 1, '1/2', 1],
  [2, 2, 1, 1],
  [2, 1, 1, 1],
];

test("the worked example gives the paper's scores, order and assignments", async () => {
  const { run, stretches } = await stretchesOf(await example('s-csrsa-worked'));
  const { weights, offers } = readQos(run.setup.files);
  const vms = offers[0].flat();
  const [t1, t2, t3] = [0, 1, 2].map((row) => run.jobs.workloads[0].tasks.qos.map((column) => column[row]));
  const scores = (measure, task, nodes) =>
    rounded(
      nodes.map((vm) => measure(task, vm, weights)),
      2,
    );

  expect(
    rounded(
      [t1, t2, t3].map((task) => needOf(task, weights)),
      3,
    ),
  ).toEqual([0.601, 0.87, 0.652]);
  expect(scores(satisfactionOf, t2, vms)).toEqual([0.68, 0.9, 0.91, 0.94, 0.48]);
  expect(scores(satisfactionOf, t3, vms)).toEqual([0.77, 1, 1, 1, 0.58]);
  expect(scores(satisfactionOf, t1, vms)).toEqual([0.86, 1, 1, 1, 0.6]);
  expect(scores(distanceOf, t3, vms.slice(1, 4))).toEqual([0.31, 0.36, 0.28]);
  expect(scores(distanceOf, t1, vms.slice(1, 4))).toEqual([0.31, 0.23, 0.25]);
  expect(stretches.map(({ task, node }) => `t${task + 1} v${node + 1}`).sort()).toEqual(['t1 v3', 't2 v4', 't3 v2']);

  const oneVm = (await example('s-csrsa-worked')).with(
    'datacenters.0.hosts',
    [run.setup.spec.scenario.datacenters[0].hosts[0]].map(({ qos }) => ({ cpu: 1, qos })),
  );
  expect((await stretchesOf(oneVm)).stretches.map(({ task }) => `t${task + 1}`)).toEqual(['t2', 't3', 't1']);
});

test('s-csrsa balances load only when the spread exceeds the run time, and qddn never', async () => {
  const hosts = [0.5, 1].map((a) => ({ cpu: 1, qos: { a } }));
  const rows = ['0,10,1,0.4', '0,10,1,0.4', '0,10,1,0.4', '0,10,1,0.4', '0,10,1,0.4'];
  const run = (policy) =>
    schedule({ policy, qos: { standardised: true } }, hosts, rows, 'submit_s,runtime_s,cores,qos_a');
  const balanced = await run('s-csrsa');
  expect(balanced.nodes).toEqual([0, 1, 0, 0, 1]);
  expect(qosFigures(balanced.summary).nodeUtilisation).toBeCloseTo(5 / 6, 12);
  expect(qosFigures(balanced.summary).loadBalance).toBeCloseTo(25 / 26, 12);
  const nearest = await run('qddn');
  expect(nearest.nodes).toEqual([0, 0, 0, 0, 0]);
  expect(qosFigures(nearest.summary)).toEqual({
    satisfaction: 1,
    fullySatisfiedShare: 1,
    nodeUtilisation: 0.5,
    loadBalance: 0.5,
  });
});

test("the paper's experiment gives the figures in the manual", async () => {
  const options = { schedulers: ['qddn', 's-csrsa'], seeds: 30, threads: 1 };
  const { policies } = (await compare(await example('s-csrsa'), options)).summary;
  const means = (key, digits) =>
    rounded(
      policies.map(({ figures }) => figures[key].mean),
      digits,
    );
  expect(means('makespanSeconds', 0)).toEqual([450, 262]);
  expect(means('nodeUtilisation', 2)).toEqual([0.26, 0.43]);
});

test.each([
  ['larger', [0, 0, 0.25, 0.5, 0.75, 1, 1]],
  ['smaller', [1, 1, 0.75, 0.5, 0.25, 0, 0]],
  [20, [0, 0, 1, 0.667, 0.333, 0, 0]],
  [
    [30, 40],
    [0, 0, 0.5, 1, 1, 0, 0],
  ],
])('the efficiency coefficient for best: %j', (best, scores) => {
  expect(rounded([0, 10, 20, 30, 40, 50, 60].map(efficiency(best, 10, 50)), 3)).toEqual(scores);
});

test('AHP gives weights and a consistency ratio', () => {
  const matrix = [
    [1, 1 / 4, 1 / 2, 1 / 2],
    [4, 1, 1 / 2, 1],
    [2, 2, 1, 1],
    [2, 1, 1, 1],
  ];
  const { weights, consistencyRatio } = weighByAhp(matrix);
  expect(rounded([...weights, consistencyRatio], 5)).toEqual([0.11986, 0.28303, 0.32796, 0.26914, 0.06888]);
});

describe('the qos block', () => {
  const named = (...names) => names.map((name) => ({ name }));
  const files = {
    'jobs.csv': jobTable(['0,1,1,100,20', '0,1,1,300,50'], 'submit_s,runtime_s,cores,qos_mips,qos_delay'),
    'vms.csv': 'name,delay,qos_mips\nv1,10,500\nv2,30,200\n',
    'holed.csv': 'delay,mips\n10,500\n30,\n',
  };
  const prepare = (qos) =>
    prepareRun(
      sourceOf(
        { datacenters: [{ hosts: [{ count: 2, cpu: 1 }] }], jobs: { trace: 'jobs.csv' }, scheduler: { qos } },
        files,
      ),
    );
  const drawn = { tasks: { uniform: [0, 1] }, nodes: { uniform: [0, 1] } };

  test('standardises raw values of tasks and nodes together', async () => {
    const run = await prepare({ dimensions: [{ name: 'mips' }, { name: 'delay', best: 'smaller' }], nodes: 'vms.csv' });
    expect(run.jobs.workloads[0].tasks.qos.map((column) => [...column])).toEqual([
      [0, 0.5],
      [0.75, 0],
    ]);
    expect(readQos(run.setup.files).offers).toEqual([
      [
        [
          [1, 1],
          [0.25, 0.5],
        ],
      ],
    ]);
    expect((await run.describe()).provenance.inputs.map(({ path }) => path)).toContainEqual(
      expect.stringMatching(/vms.csv$/),
    );
  });

  test('multiplies weights down through groups', async () => {
    const dimensions = [
      { name: 'computer', dimensions: named('a', 'b', 'c', 'd'), judgements: JUDGEMENTS },
      { name: 'e' },
    ];
    const run = await prepare({
      ...drawn,
      dimensions,
      judgements: [
        [1, 3],
        ['1/3', 1],
      ],
    });
    expect(rounded(readQos(run.setup.files).weights, 4)).toEqual([0.0899, 0.2123, 0.246, 0.2019, 0.25]);
  });

  test.each([
    [
      {
        ...drawn,
        dimensions: named('a', 'b', 'c'),
        judgements: [
          [1, 3, '1/3'],
          ['1/3', 1, 3],
          [3, '1/3', 1],
        ],
      },
      'consistency ratio is 1.149',
    ],
    [
      {
        ...drawn,
        dimensions: named('a', 'b'),
        judgements: [
          [1, 3],
          [3, 1],
        ],
      },
      'judgements.0.1: must be 1 over the 3',
    ],
    [{ ...drawn, dimensions: named('a', 'b'), judgements: JUDGEMENTS }, 'each of the 2 dimensions'],
    [{ ...drawn, dimensions: named('a', 'a') }, '"a" is used twice'],
    [{ dimensions: named('mps'), nodes: 'vms.csv' }, 'Did you mean "mips"?'],
    [{}, 'hosts.0.qos: has no value for the dimension "mips"'],
    [{ nodes: [[1, 1]] }, 'has 1 rows, but there are 2 nodes'],
    [{ nodes: 'holed.csv' }, 'holed.csv:3: mips has no value'],
    [{ nodes: 'vms.csv', standardised: true }, '"mips" has the value 500'],
  ])('refuses %j', async (qos, message) => {
    await expect(prepare(qos)).rejects.toThrow(message);
  });
});
