import { castOf, conduct } from '@cloudtick/coordinator';
import { actorFactory, builtIns, prepareRun, runInProcess } from '@cloudtick/engine';
import { Stage } from '@cloudtick/transport';
import { describe, expect, test } from 'vitest';
import { seriesTable } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';
import { scale, times } from './service.ts';

describe('every policy', () => {
  const wave = Array.from({ length: 90 }, (_, minute) => Math.round(200 + 150 * Math.sin(minute / 7)));
  const causal = builtIns.scalers.filter(
    ({ name, seesFuture }) => !seesFuture && !/static|schedule|cluster/.test(name),
  );

  test.each(causal)('$name decides nothing from demand that is yet to come', async ({ name }) => {
    const service = { scaler: { policy: name }, replica: { capacity: 10, startup: '2m' } };
    const [real, scrambled] = await Promise.all(
      [wave, [...wave.slice(0, 60), ...times(30, 900)]].map((load) => scale(load, service)),
    );
    const firstHour = ({ decisions }) => decisions.filter(({ timeSeconds }) => timeSeconds <= 3600);
    expect(firstHour(scrambled)).toEqual(firstHour(real));
    expect(real.actions.length).toBeGreaterThan(2);
    expect(scrambled.actions).not.toEqual(real.actions);
  });

  test.each(['hpa', 'keda', 'knative', 'aws-step', 'aws-target-tracking'])(
    '%s keeps its own period',
    async (policy) => {
      const [fine, coarse] = await Promise.all(
        ['1s', '10m'].map((tick) => scale(wave, { scaler: { policy } }, {}, { tick })),
      );
      expect(fine.summary.digest).toBe(coarse.summary.digest);
    },
  );

  test.each(['threshold', 'hpa', 'keda', 'knative'])(
    '%s holds still on a boundary after a huge total',
    async (policy) => {
      const load = [...times(600, 7e6 + 0.1), ...times(120, 0.7 * 9)];
      const scaler =
        policy === 'threshold'
          ? { policy, up: 0.7, down: 0.69999 }
          : { policy, ...(policy !== 'knative' && { tolerance: 0 }) };
      const { actions } = await scale(load, {
        scaler,
        replica: { capacity: 1, startup: '0s' },
        replicas: { max: policy === 'threshold' ? 9 : 20 },
      });
      expect(actions.filter(([seconds]) => seconds > 620 * 60)).toEqual([]);
      expect(actions.at(-1)?.[1] ?? 9).toBe(9);
    },
  );

  test('restoring the scaler and the datacenter from snapshots changes nothing', async () => {
    const services = [...causal.map(({ name }) => name), 'clairvoyant'].map((policy) => ({
      name: policy,
      demand: { series: 'load.csv' },
      metrics: { network: { series: 'load.csv', capacity: 12 } },
      metricDelay: '20s',
      replica: { capacity: 10, startup: '2m', shutdown: '45s', serviceTime: '100ms' },
      replicas: { min: 0 },
      slo: { latency: '1s' },
      scaler: { policy, ...(policy === 'threshold' && { metrics: ['demand', 'network'] }) },
    }));
    const run = await prepareRun(
      sourceOf({ services }, { 'load.csv': seriesTable([...wave.slice(0, 20), ...times(8, 0), 300]) }),
    );
    const stage = new Stage(run.setup, actorFactory(run.catalog));
    for (const address of castOf(run.setup.spec)) stage.spawn(address);
    let ticks = 0;
    const outcome = await conduct(stage, run.jobs.batches(), () => {
      if (ticks++ % 41 > 0) return;
      for (const address of ['scaler', 'datacenter-0']) stage.spawn(address, stage.snapshot(address));
    });
    await stage.close();
    const [restored, plain] = [await run.resultOf(outcome), await run.resultOf(await runInProcess(run))];
    expect(ticks).toBeGreaterThan(800);
    expect([restored.summary, restored.decisions]).toEqual([plain.summary, plain.decisions]);
  });

  test('a metric that the service lacks is refused', async () => {
    await expect(scale([1, 1], { scaler: { metrics: ['demnd'] } })).rejects.toThrow(/no metric "demnd"\n.*"demand"/);
    await expect(scale([1, 1], { scaler: { latency: '1s' } })).rejects.toThrow(/replica.serviceTime/);
  });
});
