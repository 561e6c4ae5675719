import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtickJson } from '../support/cli.ts';
import { driftingPrometheus } from '../support/drifting-prometheus.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';
import { startUi } from '../support/ui.ts';

const FILES = {
  'jobs.csv': jobTable(['0,10,1', '0,10,1', '5,20,1']),
  'traffic.csv': seriesTable([10, 10, 80, 80, 80, 10, 10], 600),
  'year.csv': seriesTable([10, 80, 10], 1e7),
};
const service = (series) => `services: [{ name: web, demand: { series: ${series} }, replica: { capacity: 10 } }]`;
const SMALL = {
  name: 'small',
  text: `jobs: { trace: jobs.csv }\ndatacenters: [{ hosts: [{ cpu: 1 }] }]\n${service('traffic.csv')}`,
};
/** Tens of millions of ticks, so that it is still running whenever a test looks. */
const ENDLESS = { name: 'endless', text: `tick: 200ms\n${service('year.csv')}` };

async function serve(workspace, args = []) {
  const ui = await startUi(workspace, args);
  onTestFinished(() => ui.stop());
  return ui;
}

test('a run is the one that its command makes, has its views, and outlives the server', async () => {
  const workspace = scratch(FILES);
  const first = await serve(workspace);
  const { id, state, command } = await first.perform({ kind: 'run', draft: SMALL });
  expect(state).toBe('done');
  const summary = JSON.parse(readFileSync(join(workspace, 'runs', id, 'summary.json'), 'utf8'));
  expect((await cloudtickJson(command.split(' ').slice(1), workspace)).digest).toBe(summary.digest);
  const interrupted = await first.post('results', { kind: 'run', draft: ENDLESS });
  await first.stop('SIGKILL');

  const ui = await serve(workspace);
  const listed = await ui.get('results');
  expect(listed.map(({ name, state }) => `${name} ${state}`).sort()).toEqual([
    'endless failed',
    'scenario done',
    'small done',
  ]);
  expect((await ui.get(`results/${interrupted.id}`)).error.message).toContain('server was stopped');

  const chartsOf = async (query) =>
    (await ui.get(`results/${id}/view?${query}`)).sections.flatMap(({ charts }) => charts);
  const [gantt] = await chartsOf('tab=scheduling');
  expect(gantt.bars.map(({ fromMs, toMs }) => [fromMs, toMs])).toEqual([
    [0, 10_000],
    [10_000, 20_000],
    [20_000, 40_000],
  ]);
  const { events } = (await chartsOf('tab=scaling')).find((chart) => chart.events);
  expect(events.filter(({ direction }) => direction === 'up')).toHaveLength(summary.services[0].scaleUps);
  expect(events.every(({ reason }) => reason.length > 0)).toBe(true);

  // The command line's run is replayed for its tasks, which must not pass off another input's as its own.
  appendFileSync(join(workspace, 'jobs.csv'), '3,0,99,1\n');
  const other = listed.find(({ name }) => name === 'scenario');
  expect((await ui.get(`results/${other.id}/view?tab=scheduling`)).problem).toContain('have changed');
});

test('a run shows live charts, stands still while paused, and can be cancelled', async () => {
  const ui = await serve(scratch(FILES));
  const { id } = await ui.post('results', { kind: 'run', draft: ENDLESS });
  const shareNow = async () => (await ui.get(`results/${id}`)).progress.share;
  const { progress } = await ui.until(id, (entry) => entry.progress?.share > 0);
  expect(progress.charts[0]).toMatchObject({ title: 'Demand on web', unit: 'requests/s' });

  await ui.post(`results/${id}/pause`);
  // Another run takes long enough for the pause to have arrived.
  expect((await ui.perform({ kind: 'run', draft: SMALL })).state).toBe('done');
  const paused = await shareNow();
  await setTimeout(600);
  expect(await shareNow()).toBe(paused);
  await ui.post(`results/${id}/resume`);
  await ui.until(id, (entry) => entry.progress.share > paused);

  await ui.post(`results/${id}/cancel`);
  const ended = await ui.until(id);
  expect(ended.state).toBe('cancelled');
  expect(ended.files.map(({ name }) => name)).toEqual(['scenario.yaml']);

  const { error } = await ui.post('check', { name: 'typo', text: SMALL.text.replace('capacity', 'capacty') });
  expect(error).toMatchObject({
    place: 'typo.yaml:3',
    key: 'services.0.replica.capacty',
    mend: 'Did you mean "capacity"?',
  });
});

test('a run that queried Prometheus shows its tasks from the answer that it saved', async () => {
  const { demand, questions } = await driftingPrometheus();
  const ui = await serve(scratch(FILES), ['--allow-host', new URL(demand.prometheus).host]);
  const text = JSON.stringify({ jobs: { trace: 'jobs.csv' }, services: [{ demand }] });
  const { id } = await ui.perform({ kind: 'run', draft: { name: 'queried', text } });
  const { message, sections } = await ui.get(`results/${id}/view?tab=scheduling`);
  expect(message).toBeUndefined();
  expect([sections[0].charts[0].bars.length, questions()]).toEqual([3, 1]);
});
