// Writes examples/checkout-cpu.json.gz: synthetic CPU counters of a service's pods, as Prometheus answers a range query.
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { randomSource } from '../bench/inputs.js';

const START_S = Date.UTC(2025, 2, 3) / 1000;
const STEP_S = 120;
const STEPS = (5 * 86_400) / STEP_S;
const ROLLOUT_STEP = 1750;
const random = randomSource(6);

const all = [];
const pods = [];
let drift = 0;
let burst = 0;
for (let step = 0; step <= STEPS; step++) {
  const day = (step * STEP_S) / 86_400;
  drift = 0.95 * drift + 0.05 * (random() - 0.5);
  burst = random() < 0.003 ? 0.2 + 0.3 * random() : 0.85 * burst;
  const cores = 5 * (1 - 0.6 * Math.cos(2 * Math.PI * (day - 0.12))) * (1 + drift + burst + 0.06 * (random() - 0.5));

  const scrape = (pod) => pod.series.values.push([START_S + step * STEP_S, pod.total.toFixed(1)]);
  if (step === ROLLOUT_STEP) pods.splice(0).forEach(scrape);
  const wanted = Math.max(6, Math.round(cores / 0.5));
  if (pods.length > wanted + 1) scrape(pods.pop());
  while (pods.length < wanted) {
    const name = `checkout-${step < ROLLOUT_STEP ? '6d4cf56db' : '7f9b8c74d'}-${Math.floor(random() * 36 ** 5).toString(36)}`;
    const metric = { __name__: 'container_cpu_usage_seconds_total', container: 'app', namespace: 'shop', pod: name };
    pods.push({ total: 0, series: { metric, values: [] } });
    all.push(pods.at(-1).series);
  }
  for (const pod of pods) {
    scrape(pod);
    const restarts = random() < 0.0002;
    pod.total = (restarts ? 0 : pod.total) + (cores / pods.length) * STEP_S;
  }
}
const answer = { status: 'success', data: { resultType: 'matrix', result: all } };
writeFileSync(new URL('../examples/checkout-cpu.json.gz', import.meta.url), gzipSync(JSON.stringify(answer)));
