import { describe, expect, test } from 'vitest';
import { seriesTable } from '../support/scratch.ts';
import { scale, times } from './service.ts';

const cpu = { demand: { series: 'load.csv', unit: 'cores' }, replica: { cpu: 1, startup: '0s' } };

describe('hpa', () => {
  test('the log says that tolerance holds it at 88 when it wants 89, and says so once', async () => {
    const { decisions } = await scale(times(600, 445), {
      scaler: { policy: 'hpa', target: 0.5 },
      replicas: { initial: 88 },
    });
    expect(decisions).toMatchObject([
      { from: 88, to: 88, reason: 'held by tolerance', inputs: { value: 5.056, target: 5, wanted: 89 } },
    ]);
  });

  test('reasons that alternate do not fill the log', async () => {
    const load = Array.from({ length: 600 }, (_, minute) => 440 + 5 * (minute % 2));
    const { decisions } = await scale(load, { scaler: { policy: 'hpa', target: 0.5 }, replicas: { initial: 88 } });
    expect(decisions.length).toBeLessThanOrEqual(22);
  });

  test('25 pods at 14% against 50% become 8, after the window', async () => {
    const { actions } = await scale(times(6, 3.5), {
      ...cpu,
      scaler: { policy: 'hpa', target: 0.5 },
      replicas: { initial: 25 },
    });
    expect(actions[0]).toEqual([330, 8]);
  });

  test('3 pods can become 6 without a behavior, and 7 with one', async () => {
    const first = async (rest) =>
      (await scale([900, 900], { scaler: { policy: 'hpa', ...rest }, replicas: { initial: 3 } })).actions[0];
    expect([await first({}), await first({ behavior: {} })]).toEqual([
      [15, 6],
      [15, 7],
    ]);
  });

  test('saturation freezes a target of 92% but not one of 90%, nor one with a higher limit', async () => {
    const run = (target, replica = cpu.replica) =>
      scale([9, ...times(30, 30)], { ...cpu, replica, scaler: { policy: 'hpa', target }, replicas: { initial: 10 } });
    const frozen = await run(0.92);
    expect(frozen.actions).toEqual([]);
    expect(frozen.summary.assumptions.join()).toMatch(/never scales up/);
    expect((await run(0.9)).figures.peakReplicas).toBeGreaterThan(29);
    expect((await run(0.92, { ...cpu.replica, cpuLimit: 2 })).figures.peakReplicas).toBeGreaterThan(29);
  });

  test.each([
    ['0s', 75],
    ['30s', 105],
    ['20s', 90],
  ])('with a metric delay of %s it answers at %i s', async (metricDelay, seconds) => {
    const { actions } = await scale([50, 200, 200], {
      metricDelay,
      scaler: { policy: 'hpa', target: 0.5 },
      replicas: { initial: 10 },
    });
    expect(actions[0][0]).toBe(seconds);
  });

  test('it does not order again for pods that are starting', async () => {
    const service = {
      scaler: { policy: 'hpa', target: 0.5 },
      replica: { capacity: 10, startup: '4m' },
      replicas: { initial: 10 },
      metricDelay: '30s',
    };
    const { actions, reasons } = await scale([50, ...times(9, 90)], service);
    expect(actions).toEqual([[105, 18]]);
    expect(reasons).toContain('waiting for starting pods');
  });
});

describe('threshold', () => {
  test('a named series can scale it out, and keeps it from scaling in', async () => {
    const service = {
      metrics: { memory: { series: 'memory.csv' } },
      replica: { capacity: 10, startup: '0s', memory: '1Gi' },
      scaler: { policy: 'threshold', metrics: ['demand', 'memory'], cooldown: '0s' },
      replicas: { initial: 2 },
    };
    const memory = seriesTable([1, 5.5, 5.5, 0.5, 0.5].map((gib) => gib * 2 ** 30));
    expect((await scale([10, 10, 1, 1, 1], service, { 'memory.csv': memory })).actions).toEqual([
      [90, 10],
      [210, 1],
    ]);
  });

  test('it waits out the cooldown', async () => {
    const { actions, reasons } = await scale([11, 22, 55, 55, 55, 55], { scaler: { policy: 'threshold' } });
    expect(actions).toEqual([
      [90, 4],
      [270, 10],
    ]);
    expect(reasons).toContain('cooling down');
  });
});

describe('predictive-threshold', () => {
  const run = (load, rest) =>
    scale(load, { scaler: { policy: 'predictive-threshold', ...rest }, replicas: { initial: 10 } });

  test('a critical level takes a larger step, through the cooldown', async () => {
    const { actions } = await run([55, 77, 200, 200]);
    expect(actions).toEqual([
      [90, 14],
      [150, 50],
    ]);
  });

  test('weighing cost aims at the top of the band', async () => {
    expect((await run([55, 77, 77], { costWeight: 1 })).actions).toEqual([[90, 11]]);
  });

  test('an adaptive band rises in calm times', async () => {
    const load = [...times(720, 55), ...times(5, 75)];
    expect((await run(load, { adaptive: true })).actions).toEqual([]);
    expect((await run(load)).actions).toHaveLength(1);
  });

  test('it scales ahead of a rise that it has seen every day', async () => {
    const load = Array.from({ length: 12 * 48 }, (_, row) => (row % 48 >= 20 && row % 48 < 30 ? 300 : 100));
    const service = (policy) => ({
      demand: { series: 'daily.csv' },
      replica: { capacity: 10, startup: '10m' },
      scaler: { policy },
    });
    const overload = async (policy) =>
      (await scale([], service(policy), { 'daily.csv': seriesTable(load, 1800) }, { tick: '5m', measureFrom: '9d' }))
        .figures.overloadedShare;
    expect(await overload('threshold')).toBeGreaterThan(0.02);
    expect(await overload('predictive-threshold')).toBe(0);
  });
});

describe('keda', () => {
  test('it scales to zero after the cooldown, and wakes at the next poll', async () => {
    const { actions } = await scale([5, ...times(9, 0), 5, 5], { scaler: { policy: 'keda' }, replicas: { min: 0 } });
    expect(actions).toEqual([
      [345, 0],
      [615, 1],
    ]);
  });

  test('load under the activation threshold does not wake it', async () => {
    const metrics = [{ metric: 'demand', type: 'AverageValue', target: 5, activation: 3 }];
    const { actions } = await scale([0, 2, 2, 20, 20], { scaler: { policy: 'keda', metrics }, replicas: { min: 0 } });
    expect(actions).toEqual([
      [195, 1],
      [210, 4],
    ]);
  });
});

describe('knative', () => {
  test('a burst starts a panic, in which it never shrinks; then it at most halves', async () => {
    const { decisions, actions } = await scale([7, 7, 70, ...times(4, 7)], { scaler: { policy: 'knative' } });
    expect(decisions.find(({ to }) => to > 1)).toMatchObject({ timeSeconds: 122, to: 4, reason: 'panic window' });
    expect(actions.find(([, replicas]) => replicas === 10)[0]).toBe(126);
    expect(actions.find(([seconds]) => seconds > 126)[0]).toBeGreaterThan(182);
    for (const { from, to } of decisions) expect(to).toBeGreaterThanOrEqual(Math.floor(from / 2));
  });

  test('it scales to zero after the stable window and the grace period', async () => {
    const { actions } = await scale([7, 0, 0, 0, 7], { scaler: { policy: 'knative' }, replicas: { min: 0 } });
    expect(actions).toEqual([
      [148, 0],
      [242, 1],
    ]);
  });
});

describe('aws', () => {
  const steps = [
    { beyond: 0, change: 0 },
    { beyond: 0.1, change: 10 },
    { beyond: 0.2, change: 30 },
  ];
  const scaler = { policy: 'aws-step', scaleOut: { threshold: 0.5, steps }, scaleIn: { threshold: 0.5, steps } };

  test.each(['aws-step', 'aws-target-tracking'])('%s does not stay empty', async (policy) => {
    const { actions } = await scale([0, ...times(20, 15)], { scaler: { policy }, replicas: { min: 0 } });
    expect(actions.at(-1)[1]).toBe(3);
  });

  test("step scaling follows AWS's example: 60, 70, 40 and 30% take 10 instances to 11, 14, 13 and 10", async () => {
    const { actions } = await scale([60, 77, 56, 39, 50], { scaler, replicas: { initial: 10 } });
    expect(actions.map(([, instances]) => instances)).toEqual([11, 14, 13, 10]);
  });

  test('instances that are warming up count towards a step, and block scale-in', async () => {
    const { actions } = await scale([60, 62, 70, 20, 20], {
      scaler,
      replica: { capacity: 10, startup: '10m' },
      replicas: { initial: 10 },
    });
    expect(actions).toEqual([
      [60, 11],
      [180, 13],
    ]);
  });

  test('target tracking scales out after 3 minutes and in after 15', async () => {
    const service = { scaler: { policy: 'aws-target-tracking', target: 0.5 }, replicas: { initial: 10 } };
    expect((await scale([...times(5, 80), ...times(17, 20)], service)).actions).toEqual([
      [180, 16],
      [1200, 4],
    ]);
  });
});

test('a schedule follows its time zone through a change of the clocks', async () => {
  const entries = [
    { cron: '0 8 * * fri-sun', replicas: 9 },
    { cron: '30 9 * * *', replicas: 2 },
  ];
  const service = {
    demand: { series: 'days.csv' },
    scaler: { policy: 'schedule', entries, timeZone: 'Europe/Paris' },
    replicas: { initial: 2 },
  };
  const { actions } = await scale([], service, {
    'days.csv': 'time,value\n2025-03-29 00:00:00,1\n2025-03-30 12:00:00,1\n',
  });
  expect(actions.map(([seconds, replicas]) => [seconds / 3600, replicas])).toEqual([
    [7, 9],
    [8.5, 2],
    [30, 9],
    [31.5, 2],
  ]);
  await expect(
    scale([1, 1], { scaler: { policy: 'schedule', entries: [{ cron: '0 8 1 * *', replicas: 1 }] } }),
  ).rejects.toThrow(/weekly/);
});

test('a step of weekdays ends on Saturday', async () => {
  const entries = [
    { cron: '0 8 * * 1/2', replicas: 9 },
    { cron: '0 9 * * *', replicas: 2 },
  ];
  const service = { demand: { series: 'days.csv' }, scaler: { policy: 'schedule', entries }, replicas: { initial: 2 } };
  const fromMonday = 'time,value\n2025-01-06 00:00:00,1\n2025-01-09 12:00:00,1\n';
  const { actions } = await scale([], service, { 'days.csv': fromMonday });
  expect(actions.filter(([, replicas]) => replicas === 9).map(([seconds]) => seconds / 3600)).toEqual([8, 56, 104]);
});

test('clairvoyant orders exactly one start-up time ahead, and is never overloaded', async () => {
  const { actions, figures } = await scale([10, 30, 10, 10, 10, 10, 50, 10], {
    scaler: { policy: 'clairvoyant' },
    replica: { capacity: 10, startup: '2m' },
  });
  expect(actions).toEqual([
    [120, 1],
    [240, 5],
    [420, 1],
  ]);
  expect(figures.overloadedShare).toBe(0);
});
