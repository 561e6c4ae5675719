import { join } from 'node:path';
import { replayLive } from '@cloudtick/engine/live';
import { expect, onTestFinished, test } from 'vitest';
import { start } from '../support/cli.ts';
import { testCluster } from '../support/cluster.ts';
import { everythingIn, liveScenario, scriptedAdapter, scriptedPrometheus } from '../support/live.ts';
import { eventually } from '../support/programs.ts';
import { scratch } from '../support/scratch.ts';

async function startCommand(service, ...flags) {
  const fleet = await scriptedAdapter(2);
  const prometheus = await scriptedPrometheus(100, () => 100);
  const demand = { prometheus: prometheus.url, query: 'sum(load)' };
  const folder = scratch({ 'live.yaml': liveScenario({ ...fleet.provider, history: '2m' }, demand, service) });
  const live = start(['live', 'live.yaml', '--apply', '--out', 'out', ...flags], { cwd: folder });
  onTestFinished(() => live.stop('SIGKILL'));
  return { fleet, prometheus, live, out: join(folder, 'out') };
}

test('over NATS it scales, stops safely when its scaler is lost, and replays in one process', async () => {
  const cluster = await testCluster();
  const [, scaler] = await cluster.addAll(['predictor', 'scaler']);
  const url = cluster.url.replace('//', '//ops:s3cret@');
  const { fleet, live, out } = await startCommand({ tick: '500ms', scaler: { policy: 'predictive' } }, '--nats', url);
  await live.until(/scaled from 2 to/);
  await scaler.stop();
  const { status, stderr } = await live.exited;
  expect([status, stderr]).toEqual([1, expect.stringContaining('scaler')]);
  expect(fleet.replicas).toBeGreaterThanOrEqual(5);
  expect(fleet.holder).toBe('');
  expect(stderr + everythingIn(out)).not.toContain('s3cret');
  expect((await replayLive(out)).summary.same).toBe(true);
});

test('it serves probes and metrics, and SIGTERM ends it in good order', async () => {
  const { fleet, prometheus, live } = await startCommand({}, '--metrics-port', '0');
  const [, port] = await live.until(/Metrics on port (\d+)/);
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  await live.until(/scaled from 6 to 10/);
  expect((await get('/readyz')).status).toBe(200);
  prometheus.values = [];
  const metrics = await eventually(
    async () => /.*subject="demand".*} 1.*/s.exec(await (await get('/metrics')).text())?.[0],
  );
  expect(metrics).toMatch(/cloudtick_live_replicas{target="web".*} 10/);
  expect(metrics).toMatch(/cloudtick_live_changes_total{target="web",outcome="applied".*} 2/);
  expect(await live.stop()).toMatchObject({ status: 0, stdout: expect.stringContaining('2 applied') });
  expect([fleet.replicas, fleet.holder]).toEqual([10, '']);
});
