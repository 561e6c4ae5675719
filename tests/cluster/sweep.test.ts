import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runScenario } from '@cloudtick/engine';
import { parseAxis, sweep } from '@cloudtick/engine/sweep';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { shardedScenario } from '../support/cluster.ts';
import { scriptedPrometheus } from '../support/live.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

const { scenario, files } = shardedScenario({ shards: 2, tasks: 100, tick: '1h' });
const sweepOf = async (axes, options) =>
  sweep(sourceOf(scenario, files), { vary: axes.map(parseAxis), threads: 1, ...options });

test('every point and seed is the run that `run` would make', async () => {
  const { summary } = await sweepOf(['tick=1h,2h', 'services.0.scaler={policy: static},{policy: threshold}'], {
    seeds: 2,
  });
  expect(summary.runs).toHaveLength(8);
  const last = summary.runs[7];
  expect(last).toMatchObject({ settings: { tick: '2h', 'services.0.scaler': { policy: 'threshold' } }, seed: 2 });
  const source = sourceOf(scenario, files).withSettings(['tick=2h', 'services.0.scaler={policy: threshold}', 'seed=2']);
  const alone = (await runScenario(source)).summary;
  expect(last).toMatchObject({ digest: alone.digest, figures: { cost: alone.cost, 'jobs.completed': 100 } });
  expect(summary.points[3].figures.cost.mean).toBeCloseTo((summary.runs[6].figures.cost + alone.cost) / 2);
});

test('a combination that fails is reported, and the others finish', async () => {
  const { summary, page } = await sweepOf(['services.0.replicas.min=1,8', 'services.0.replicas.max=4,20']);
  expect(summary.runs.map(({ error }) => error !== undefined)).toEqual([false, false, true, false]);
  expect(page.sections[1].notes[0]).toMatch(/min=8, .*max=4, seed 1: .*min must not be above max/);
});

test('values that do not go together where they line up stop no other run', async () => {
  const { summary } = await sweepOf(['services.0.replicas.min=8,1', 'services.0.replicas.max=4,20']);
  expect(summary.runs.map(({ error }) => error !== undefined)).toEqual([true, false, false, false]);
});

test.each([
  [['tick=1h,2h', 'scheduler.policy=fifi,fifo'], /--vary scheduler\.policy: .*\n.*"fifo"/],
  [['scheduler.policy=fifo,fifi'], /--vary scheduler\.policy: .*\n.*"fifo"/],
  [['tick'], /expected key=value/],
  [['tick='], /has no values/],
  [['tick=1h,1h'], /has a value twice/],
  [['services.0.scaler.risk=0.1', 'services.0.scaler={}'], /would be replaced/],
  [['a', 'b', 'c'].map((key) => `${key}=${[...Array(50).keys()]}`), /past the limit of 100000/],
])('a bad grid is refused before any run (%#)', async (axes, message) => {
  await expect(sweepOf(axes)).rejects.toThrow(message);
});

test('an interrupted sweep goes on without repeating a finished run', async () => {
  const folder = scratch(files);
  const out = join(folder, 'out');
  const stop = new AbortController();
  const onProgress = (done) => done === 3 && stop.abort(new Error('Stopped.'));
  await expect(sweepOf(['tick=1h,2h,3h'], { seeds: 2, out, signal: stop.signal, onProgress })).rejects.toThrow(
    'Stopped.',
  );
  const journal = join(out, 'unfinished-sweep.jsonl');
  // A marked row shows that its run is not done again. The last line is cut short, as by a crash.
  const kept = readFileSync(journal, 'utf8').trim().split('\n');
  expect(kept).toHaveLength(4);
  appendFileSync(journal, `${JSON.stringify({ ...JSON.parse(kept[1]), run: 3, digest: 'marked' })}\n{"run":4,"dig`);

  const args = ['sweep', 'scenario.json', '--out', 'out', '--seeds', '2', '--json', '--vary'];
  expect(await cloudtick([...args, 'tick=1h,2h'], folder)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('another scenario, grid'),
  });
  const { status, stdout, stderr } = await cloudtick([...args, 'tick=1h,2h,3h'], folder);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('4 of 6 runs are done') });
  const digests = (await sweepOf(['tick=1h,2h,3h'], { seeds: 2 })).summary.runs.map(({ digest }) => digest);
  expect(JSON.parse(stdout).runs.map(({ digest }) => digest)).toEqual(digests.with(3, 'marked'));
  expect(existsSync(journal)).toBe(false);
  expect(readdirSync(out).sort()).toEqual(['report.html', 'results.csv', 'summary.json']);
  const table = readFileSync(join(out, 'results.csv'), 'utf8').trim().split('\n');
  expect([table.length, table[0], table[6]]).toEqual([
    7,
    expect.stringMatching(/^tick,seed,cost,/),
    expect.stringMatching(/^3h,2,/),
  ]);
});

test('what Prometheus answered is saved with the sweep, and gives a row again', async () => {
  const { url } = await scriptedPrometheus(0, (at) => 100 + (at % 420));
  const scaler = { policy: 'threshold' };
  const out = scratch({ 's.json': { services: [{ demand: { prometheus: url, query: 'load', last: '1h' }, scaler }] } });
  const summary = await cloudtickJson(['sweep', 's.json', '--vary', 'tick=1m,2m', '--threads', '1', '--out', '.'], out);
  const demand = { series: join(out, summary.inputs[0].path) };
  const again = await runScenario(sourceOf({ tick: '2m', services: [{ demand, scaler }] }));
  expect(again.summary.digest).toBe(summary.runs[1].digest);
});

test('every combination of keys that change a query has its answer saved', async () => {
  const { url } = await scriptedPrometheus(0, (at) => 100 + (at % 420));
  const out = scratch({ 's.json': { services: [{ demand: { prometheus: url, query: 'load' } }] } });
  const vary = ['--vary', 'services.0.demand.last=1h,2h', '--vary', 'services.0.demand.step=1m,2m'];
  await cloudtickJson(['sweep', 's.json', ...vary, '--out', '.'], out);
  expect(readdirSync(out).filter((name) => name.startsWith('prometheus-'))).toHaveLength(4);
});
