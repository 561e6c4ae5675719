import { readFileSync } from 'node:fs';
import { State } from '@cloudtick/kernel';
import { HpaController } from '@cloudtick/scaler';
import { describe, expect, test } from 'vitest';
import { summaryOf } from '../support/simulate.ts';
import { dataFile } from './data.ts';

const { vectors } = JSON.parse(readFileSync(dataFile('hpa/vectors.json'), 'utf8'));
/** The independent simulation starts its HPA this long before the measured part. */
const WARM_UP_SECONDS = 9000;
const ms = (seconds) => 1000 * seconds;
const oldestFirst = (entries) => (entries ?? []).toSorted((a, b) => b.secondsAgo - a.secondsAgo);

function readingOf(metric, pods) {
  const isWhole = metric.source === 'Object' || metric.source === 'External';
  const isCpu = metric.source.endsWith('Resource') && metric.name === 'cpu';
  return {
    type: metric.targetType,
    target: metric.targetPercent ?? metric.targetMilli,
    value: isWhole ? (metric.fetchFails ? Number.NaN : metric.valueMilli) : undefined,
    cpuSampledFromMs: isCpu ? ms((metric.sampleAgeSeconds ?? 0) + (metric.sampleWindowSeconds ?? 0)) : undefined,
    pods: pods.map((pod) => ({
      count: 1,
      phase: pod.phase,
      deleting: pod.deleting,
      ready: pod.ready,
      ageMs: ms(pod.startedSecondsAgo),
      sinceReadinessChangedMs: ms(pod.readinessChangedSecondsAgo),
      request: pod.cpuRequestMilli ?? Number.NaN,
      value: (metric.fetchFails ? undefined : metric.podValuesMilli?.[pod.name]) ?? Number.NaN,
    })),
  };
}

describe("Kubernetes' own test cases", () => {
  test('there are some', () => expect(vectors.length).toBeGreaterThan(0));

  test.each(vectors)('$id', ({ controller: flags, spec, state, metrics, expected }) => {
    const controller = new HpaController(
      new State(),
      { min: spec.minReplicas, max: spec.maxReplicas, behavior: spec.behavior ?? undefined },
      {
        tolerance: flags.tolerance,
        downscaleWindowMs: ms(flags.downscaleStabilizationSeconds),
        cpuInitialisationMs: ms(flags.cpuInitializationPeriodSeconds),
        readinessDelayMs: ms(flags.initialReadinessDelaySeconds),
      },
    );
    // An empty history is one whose only recommendation is long past.
    const history = state.recommendations && [{ replicas: 0, secondsAgo: 1e9 }, ...state.recommendations];
    for (const { replicas, secondsAgo } of oldestFirst(history))
      controller.recommend(-ms(secondsAgo), replicas, replicas);
    for (const { delta, secondsAgo } of oldestFirst(state.scaleEvents)) controller.scaled(-ms(secondsAgo), delta);

    const readings = metrics.map((metric) => readingOf(metric, state.pods));
    expect(controller.reconcile(0, readings, state.specReplicas, state.statusReplicas).replicas).toBe(
      expected.replicas,
    );
  });
});

describe('an independent simulation of real series', () => {
  const [head, ...rows] = readFileSync(dataFile('scaling-baselines.csv'), 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const baselines = rows.map((row) => Object.fromEntries(head.map((name, column) => [name, row[column]])));

  async function serviceOf(baseline, scaler, min = 1) {
    const { services } = await summaryOf({
      tick: '15s',
      measureFrom: `${baseline.measure_from_s}s`,
      services: [
        {
          demand: { series: dataFile(`series-clean/${baseline.series}.csv`), unit: 'rps' },
          replica: { capacity: Number(baseline.replica_capacity), startup: '4m' },
          replicas: { min, max: 100_000 },
          scaler,
        },
      ],
    });
    return services[0];
  }

  test.each(baselines)('$series costs the same under hpa, within 2%', async (baseline) => {
    const scaler = {
      policy: 'hpa',
      target: baseline.hpa_target_percent / 100,
      scaleDownWindow: `${baseline.hpa_down_window_s}s`,
    };
    const { replicaHours } = await serviceOf(baseline, scaler, Number(baseline.hpa_min_replicas));
    expect(Math.abs(replicaHours / baseline.hpa_replica_hours - 1)).toBeLessThan(0.02);
  });

  // Within its tolerance an HPA keeps whatever count it has, so where it started shows for days.
  test.each(baselines)('$series is as overloaded under hpa, if that starts where the other did', async (baseline) => {
    const lines = readFileSync(dataFile(`series-clean/${baseline.series}.csv`), 'utf8')
      .trim()
      .split(/\r?\n/);
    const samples = lines.slice(1).map((line) => line.split(','));
    const fromMs = Date.parse(samples[0][0]) + ms(baseline.measure_from_s - WARM_UP_SECONDS);
    const window = samples.filter(([time]) => Date.parse(time) >= fromMs);
    const target = baseline.hpa_target_percent / 100;
    const min = Number(baseline.hpa_min_replicas);
    // In units so small that Kubernetes' rounding to thousandths, which the other lacks, does not show.
    const scale = 1e6 / baseline.replica_capacity;
    const service = {
      demand: { series: 'window.csv', scale },
      replica: { capacity: 1e6, startup: '4m' },
      replicas: { min, max: 100_000, initial: Math.max(min, Math.ceil((window[0][1] * scale) / 1e6 / target)) },
      scaler: { policy: 'hpa', target, scaleDownWindow: `${baseline.hpa_down_window_s}s` },
    };
    const { services } = await summaryOf(
      { measureFrom: `${WARM_UP_SECONDS}s`, services: [service] },
      { 'window.csv': [lines[0], ...window].join('\n') },
    );
    expect(services[0].overloadedShare).toBeCloseTo(Number(baseline.hpa_overloaded_share), 4);
    expect(services[0].replicaHours / baseline.hpa_replica_hours).toBeCloseTo(1, 3);
  });

  test.each(baselines)('$series costs the same under clairvoyant, within 2%, with no overload', async (baseline) => {
    const { replicaHours, overloadedShare } = await serviceOf(baseline, { policy: 'clairvoyant' });
    expect(Math.abs(replicaHours / baseline.clairvoyant_replica_hours - 1)).toBeLessThan(0.02);
    expect(overloadedShare).toBe(0);
  });
});
