import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runScenario } from '@cloudtick/engine';
import { compare, estimate, withRunner } from '@cloudtick/engine/experiments';
import { renderText } from '@cloudtick/results';
import { expect, test } from 'vitest';
import { randomSource, taskTable, trafficTable } from '../../bench/inputs.js';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { driftingPrometheus } from '../support/drifting-prometheus.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

const files = {
  'jobs.csv': taskTable(randomSource(1), { tasks: 400, cores: 100, days: 1 }),
  'traffic.csv': trafficTable(randomSource(2), { days: 1, stepSeconds: 600, mean: 500 }),
};
const jobs = { trace: 'jobs.csv' };
const hosts = [{ count: 6, cpu: 16 }];
const failing = { seed: 5, jobs, datacenters: [{ hosts: [{ ...hosts[0], failures: { every: '12h' } }] }] };
const schedulers = ['fifo', 'easy'];
const compared = (scenario, options) => compare(sourceOf(scenario, files), { threads: 1, ...options });

test('differences are paired by seed, between the runs that `run` would give', async () => {
  const { summary, page } = await compared(failing, { schedulers, seeds: 3 });
  const waits = [[], []];
  for (const [at, policy] of schedulers.entries()) {
    for (const seed of [5, 6, 7]) {
      const run = await runScenario(sourceOf({ ...failing, seed, scheduler: { policy } }, files));
      waits[at].push(run.summary.jobs.meanWaitSeconds);
    }
  }
  expect(summary).toMatchObject({ seeds: [5, 6, 7], isRandom: true, baseline: 'fifo' });
  expect(summary.policies[1].figures.meanWaitSeconds).toEqual({
    ...estimate(waits[1]),
    values: waits[1],
    difference: estimate(waits[1].map((wait, at) => wait - waits[0][at])),
  });
  expect(renderText(page)).toMatch(/easy +[\d.]+ \w+ ± /);
});

test.each([undefined, 3])('with nothing random and %s seeds there are no intervals', async (seeds) => {
  const { summary, page } = await compared({ jobs, datacenters: [{ hosts }] }, { schedulers, seeds });
  expect(summary.seeds.length).toBe(seeds ?? 1);
  expect(summary.policies[1].figures.meanWaitSeconds).toMatchObject({ interval: null, difference: { interval: null } });
  expect(renderText(page)).not.toContain('±');
});

test.each([
  ['no machines', undefined],
  ['hosts', [{ hosts: [{ count: 100, cpu: 8 }] }]],
  ['one machine', [{ hosts: [{ cpu: 1000 }] }]],
  ['VMs on hosts', [{ hosts: [{ count: 2, cpu: 16 }], vms: [{ count: 4, cpu: 8 }] }]],
])('a load sizes a scenario with %s', async (_, datacenters) => {
  const { summary } = await compared({ jobs, datacenters }, { schedulers, load: 0.9 });
  expect(Math.abs(summary.load - 0.9)).toBeLessThan(0.04);
  expect(summary.policies[0].figures.jobsNotCompleted.mean).toBe(0);
  expect(summary.policies[0].figures.meanWaitSeconds.mean).toBeGreaterThan(0);
});

test("a policy keeps the scenario's parameters, and the others get only its shared keys", async () => {
  const scheduler = { policy: 'easy', depth: 0, interval: '1m' };
  const options = { schedulers: ['fifo', 'easy', 'fifo/worst-fit'] };
  const { policies } = (await compared({ jobs, datacenters: [{ hosts }], scheduler }, options)).summary;
  expect(policies[1].digests).toEqual(policies[0].digests);
  expect(policies[2].digests).not.toEqual(policies[0].digests);
});

test.each([
  [{ jobs }, { schedulers }, 'add --load 0.9'],
  [failing, { schedulers: ['fifo', 'esy'] }, 'Did you mean "easy"?'],
  [failing, { schedulers: ['fifo'] }, 'two policies or more'],
  [failing, { schedulers: ['fifo', 'fifo'] }, 'listed twice'],
  [failing, { scalers: ['hpa', 'static'] }, 'no service or VM pool'],
  [failing, {}, 'needs --schedulers, --scalers or --hpa'],
])('it refuses what cannot be compared: %#', async (scenario, options, message) => {
  await expect(compared(scenario, options)).rejects.toThrow(message);
});

test('threads change no figure', async () => {
  const folder = scratch({ ...files, 's.json': failing });
  const args = ['compare', 's.json', '--schedulers', 'fifo,easy', '--seeds', '40', '--threads', '2', '--out', 'out'];
  const { policies } = await cloudtickJson(args, folder);
  expect(policies).toEqual((await compared(failing, { schedulers, seeds: 40 })).summary.policies);
  expect(readdirSync(join(folder, 'out')).sort()).toEqual(['report.html', 'runs.json', 'summary.json']);
});

test('all runs share one answer from Prometheus', async () => {
  const { demand, questions } = await driftingPrometheus();
  const options = { scalers: ['static', 'threshold'], seeds: 2, threads: 2, inBackground: true };
  const { summary } = await compared({ services: [{ demand }] }, options);
  expect([questions(), summary.inputs.length, summary.isRandom]).toEqual([1, 1, false]);
});

test('a manifest is compared with prediction and the bound, on a chart of cost against overload', async () => {
  const hpa = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    spec: {
      scaleTargetRef: { kind: 'Deployment', name: 'web' },
      maxReplicas: 100,
      metrics: [
        { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 60 } } },
      ],
    },
  };
  const folder = scratch({ ...files, 'hpa.yaml': hpa });
  const flags = '--unit rps --replica-capacity 50 --startup 2m --hpa hpa.yaml --out out'.split(' ');
  const { stdout, stderr } = await cloudtick(['compare', 'traffic.csv', ...flags], folder);
  expect(stdout, stderr).toMatch(/hpa .*\n +predictive .*\n +clairvoyant \(lower bound\) /);
  expect(readFileSync(join(folder, 'out/report.html'), 'utf8')).toContain('Cost against overload');
});

test('a runner stops at its signal, and `each` goes on past a failure', async () => {
  const good = sourceOf(failing, files);
  const controller = new AbortController();
  let done = 0;
  const onProgress = () => ++done === 2 && controller.abort(new Error('enough'));
  const options = { threads: 1, signal: controller.signal, onProgress };
  await expect(withRunner(options, (runner) => runner.summaries(Array(50).fill(good)))).rejects.toThrow('enough');
  expect(done).toBe(2);

  const answers = [];
  const sources = [good.with('tick', 'soon'), good];
  await withRunner({ threads: 1 }, (runner) => runner.each(sources, (answer) => answers.push(answer)));
  expect(answers).toMatchObject([{ error: { place: '--set tick' } }, { value: { jobs: { submitted: 400 } } }]);
});
