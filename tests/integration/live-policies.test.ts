import { replayLive } from '@cloudtick/engine/live';
import { expect, test } from 'vitest';
import { liveScenario, scriptedAdapter, scriptedPrometheus, startLive } from '../support/live.ts';

test('history warms the predictor, so the first decision looks ahead; and that replays too', async () => {
  const fleet = await scriptedAdapter(5);
  // A burst comes every hour, and the next is due in five minutes.
  const burstAt = Date.now() / 1000 + 300;
  const prometheus = await scriptedPrometheus(100, (at) => ((((at - burstAt) % 3600) + 3600) % 3600 < 900 ? 400 : 100));
  const service = { tick: '1s', replica: { capacity: 20, startup: '15m' }, scaler: { policy: 'predictive' } };
  const scenario = liveScenario(
    { ...fleet.provider, history: '3d' },
    { prometheus: prometheus.url, query: 'sum(load)', step: '5m' },
    service,
  );
  const run = startLive(scenario);
  const first = await run.entry({ event: 'reported' });
  await run.stop();
  expect(first.wanted).toBeGreaterThanOrEqual(15);
  expect((await replayLive(run.out)).summary.same).toBe(true);
});

test("an HPA's manifest runs live on CPU demand, and replays", async () => {
  const fleet = await scriptedAdapter(4);
  const demand = { prometheus: (await scriptedPrometheus(3000)).url, query: 'sum(cpu)', unit: 'millicores' };
  const metrics = [
    { type: 'Resource', resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: 50 } } },
  ];
  const spec = { scaleTargetRef: { kind: 'Deployment', name: 'web' }, maxReplicas: 30, metrics };
  const manifest = { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name: 'web' }, spec };
  const service = { tick: '1s', replica: { cpu: 1 }, scaler: { policy: 'hpa', manifest: 'hpa.yaml' } };
  const run = startLive(liveScenario(fleet.provider, demand, service), { apply: true }, { 'hpa.yaml': manifest });
  await run.entry({ event: 'assumed', note: /a replica serves 1 cores/ });
  await run.entry({ event: 'applied', from: 4, to: 6 });
  await run.stop();
  expect((await replayLive(run.out)).summary.same).toBe(true);
});
