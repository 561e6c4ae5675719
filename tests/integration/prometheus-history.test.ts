import { expect, onTestFinished, test } from 'vitest';
import { startPrometheus } from '../support/prometheus.ts';
import { summaryOf } from '../support/simulate.ts';

test("a real server's history of two pods, longer than one page, becomes demand", async () => {
  const minutes = 12_000;
  const startS = 60 * (Math.floor(Date.now() / 60_000) - minutes - 600);
  // One pod serves 2 requests a second and restarts once. The other serves 1 for the first 1,000 minutes.
  const samples = (pod, count, total) =>
    Array.from({ length: count + 1 }, (_, at) => `requests_total{pod="${pod}"} ${total(at)} ${startS + 60 * at}\n`);
  const lines = [
    ...samples('a', minutes, (at) => 120 * (at > 5000 ? at - 5000 : at)),
    ...samples('b', 1000, (at) => 60 * at),
  ];
  const { url, stop } = await startPrometheus({ history: `# TYPE requests counter\n${lines.join('')}# EOF\n` });
  onTestFinished(stop);

  const window = { from: startS, to: startS + 60 * (minutes + 1) };
  const demand = { prometheus: url, query: 'requests_total', sum: true, ...window };
  const { services, simulatedSeconds } = await summaryOf({
    tick: '10m',
    services: [{ demand, scaler: { policy: 'threshold' } }],
  });
  expect(simulatedSeconds).toBe(60 * minutes);
  expect(services[0].requests).toBeCloseTo(120 * minutes + 60 * 1000);
  await expect(summaryOf({ services: [{ demand: { ...demand, query: 'sum(' } }] })).rejects.toThrow(
    /refused the query.*parse error/,
  );
});
