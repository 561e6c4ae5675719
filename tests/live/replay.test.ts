import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson, start } from '../support/cli.ts';
import { liveScenario, scriptedAdapter, scriptedPrometheus, startLive } from '../support/live.ts';
import { eventually } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

const linesOf = (file) =>
  readFileSync(file, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('a killed run replays to the same decisions, and its recording runs as a simulation', async () => {
  const fleet = await scriptedAdapter(2);
  const prometheus = await scriptedPrometheus(50, () => 40);
  const demand = { prometheus: prometheus.url, query: 'sum(load)' };
  const folder = scratch({ 'live.yaml': liveScenario({ ...fleet.provider, history: '10m' }, demand) });
  const live = start(['live', 'live.yaml', '--apply', '--out', 'out'], { cwd: folder });
  try {
    await live.until(/scaled from 2 to 5/);
    prometheus.values = [];
    await live.until(/no series/);
    prometheus.values = [20];
    await eventually(() => fleet.replicas === 2);
  } finally {
    await live.stop('SIGKILL');
  }

  const recorded = linesOf(join(folder, 'out/web/decisions.jsonl'));
  const { same, services } = await cloudtickJson(['replay', 'out'], folder);
  expect(recorded.length).toBeGreaterThan(3);
  expect(services[0].decisions.slice(0, recorded.length)).toEqual(recorded);
  expect(same).toBe(true);

  const summary = await cloudtickJson(['run', 'out/web/scenario.yaml', '--out', 'simulated'], folder);
  expect(summary.services[0].requests).toBeGreaterThan(0);

  const observations = join(folder, 'out/web/observations.jsonl');
  writeFileSync(observations, readFileSync(observations, 'utf8').replaceAll('"demand":50', '"demand":70'));
  const changed = await cloudtick(['replay', 'out'], folder);
  expect([changed.status, changed.stdout]).toEqual([1, expect.stringContaining('recorded 2 to 5')]);
});

test('a duration ends the run, and --json prints one document', async () => {
  const [web, api] = [await scriptedAdapter(2), await scriptedAdapter(9)];
  const demand = { prometheus: (await scriptedPrometheus(50)).url, query: 'sum(load)' };
  const scenario = liveScenario(web.provider, demand);
  scenario.services.push({ ...scenario.services[0], name: 'api', provider: api.provider });
  const folder = scratch({ 'live.yaml': scenario });
  const summary = await cloudtickJson(['live', 'live.yaml', '--set', 'duration=1s', '--out', 'out'], folder);
  expect(summary).toMatchObject({
    apply: false,
    services: [
      { name: 'web', replicas: 2 },
      { name: 'api', replicas: 9 },
    ],
  });
  expect(JSON.parse(readFileSync(join(folder, 'out/summary.json'), 'utf8'))).toEqual(summary);
  await expect(startLive(scenario, { out: join(folder, 'out') }).finished).rejects.toThrow('never replace a file');
});
