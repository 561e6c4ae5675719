import { Random } from '@cloudtick/kernel';
import { expect, test } from 'vitest';
import { seriesTable } from '../support/scratch.ts';
import { simulate, summaryOf } from '../support/simulate.ts';

const SERVICE_S = 0.1;
const TIMEOUT_S = 30;
const SLO_S = 0.5;
/** Each replica is two servers. */
const CAPACITY = 20;

/** Poisson arrivals and exponential service, in order of arrival. `readyAt` says when each replica begins to serve. */
function requestByRequest(ratesByMinute, readyAt, repeats) {
  const random = new Random(7, 'requests');
  const latencies = [];
  let dropped = 0;
  for (let repeat = 0; repeat < repeats; repeat++) {
    const freeAt = readyAt.flatMap((seconds) => [seconds, seconds]);
    for (const [minute, rate] of ratesByMinute.entries()) {
      for (
        let now = 60 * minute + random.exponential(1 / rate);
        now < 60 * (minute + 1);
        now += random.exponential(1 / rate)
      ) {
        let server = 0;
        for (let other = 1; other < freeAt.length; other++) if (freeAt[other] < freeAt[server]) server = other;
        const start = Math.max(now, freeAt[server]);
        if (start - now > TIMEOUT_S) dropped++;
        else {
          freeAt[server] = start + random.exponential(SERVICE_S);
          latencies.push(freeAt[server] - now);
        }
      }
    }
  }
  const sorted = Float64Array.from(latencies).sort();
  const at = (share) => sorted[Math.floor(share * sorted.length)];
  const requests = sorted.length + dropped;
  return {
    meanSeconds: sorted.reduce((sum, each) => sum + each, 0) / sorted.length,
    p50Seconds: at(0.5),
    p95Seconds: at(0.95),
    p99Seconds: at(0.99),
    missedShare: (sorted.filter((each) => each > SLO_S).length + dropped) / requests,
    droppedShare: dropped / requests,
  };
}

const service = (scaler, rest = {}) => ({
  demand: { series: 'load.csv' },
  replica: { capacity: CAPACITY, startup: '20s', serviceTime: `${SERVICE_S}s` },
  replicas: { initial: 5 },
  slo: { latency: `${SLO_S}s` },
  scaler,
  ...rest,
});

const steady = (rate) => Array(60).fill(rate);
const burst = (rate, minutes) => [...Array(3).fill(60), ...Array(minutes).fill(rate), ...Array(6).fill(60)];
const FIVE = [0, 0, 0, 0, 0];
const doubling = {
  policy: 'schedule',
  entries: [
    { cron: '0 0 * * *', replicas: 5 },
    { cron: '4 0 * * *', replicas: 10 },
  ],
};

test.each([
  { name: 'at 50% load', rates: steady(50), repeats: 2, within: 0.01 },
  { name: 'at 80% load', rates: steady(80), repeats: 2, within: 0.01 },
  { name: 'at 95% load', rates: steady(95), repeats: 4, within: 0.06 },
  { name: 'through an overload that drains', rates: burst(120, 2), repeats: 20, within: 0.04 },
  { name: 'through an overload that drops requests', rates: burst(200, 3), repeats: 10, within: 0.04 },
  { name: 'through an overload that scaling ends', rates: burst(150, 4), repeats: 10, within: 0.04, scaler: doubling },
])('fluid latency agrees with a request-by-request simulation $name', async ({ rates, repeats, within, scaler }) => {
  const { services } = await summaryOf(
    { services: [service(scaler ?? { policy: 'static' })] },
    { 'load.csv': seriesTable(rates) },
  );
  const [{ latency, slo, droppedShare }] = services;
  const exact = requestByRequest(rates, scaler ? [...FIVE, ...Array(5).fill(260)] : FIVE, repeats);
  for (const [figure, seconds] of Object.entries(latency))
    expect(Math.abs(seconds / exact[figure] - 1), figure).toBeLessThan(within);
  expect(Math.abs(slo.missedShare - exact.missedShare)).toBeLessThan(within / 4);
  expect(Math.abs(droppedShare - exact.droppedShare)).toBeLessThan(0.005);
});

test('requests wait for a cold start, and only those that outwait the timeout are dropped', async () => {
  const scaler = { policy: 'schedule', entries: [{ cron: '0 0 * * *', replicas: 50 }] };
  const cold = service(scaler, { replicas: { min: 0, initial: 0 } });
  const { services } = await summaryOf({ services: [cold] }, { 'load.csv': seriesTable([10, 10, 10]) });
  // The first replicas are ready after 80 s, so what came in the first 50 s is lost.
  expect(services[0].droppedRequests).toBeCloseTo(500);
  expect(services[0].slo.outsideTimeShare).toBeCloseTo(80 / 180, 1);
});

test('how often the queue is looked at changes no figure', async () => {
  const files = { 'load.csv': seriesTable([60, 250, 0, 130, 99, 400, 10, 10]) };
  const idle = { policy: 'threshold', up: 1, down: 0 };
  const [often, seldom] = await Promise.all(
    ['1s', '47s'].map((tick) =>
      summaryOf({ tick, services: [service(idle, { replicas: { min: 5, max: 5 } })] }, files),
    ),
  );
  expect(often.services).toEqual(seldom.services);
});

test('latency alone can make the threshold policy scale out', async () => {
  const scaler = { policy: 'threshold', up: 1, down: 0, latency: '150ms' };
  const { decisions } = await simulate({ services: [service(scaler)] }, { 'load.csv': seriesTable([50, 95, 95, 95]) });
  expect(decisions.filter(({ from, to }) => from !== to)).toMatchObject([
    { timeSeconds: 90, to: 7, reason: 'latency is too high' },
  ]);
});

test('without a service time there is no latency', async () => {
  const { services } = await summaryOf(
    { services: [{ demand: { series: 'load.csv' } }] },
    { 'load.csv': seriesTable([1, 2]) },
  );
  expect(services[0]).toMatchObject({ latency: null, slo: null });
});
