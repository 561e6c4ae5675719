import { fileURLToPath } from 'node:url';
import { connect } from 'nats';
import { startUntil, withCluster } from '../servers.js';

const ROUND_TRIPS = 5000;

export default function nats(bench) {
  return withCluster(0, async (url) => {
    const responder = await startUntil([fileURLToPath(new URL('../responder.js', import.meta.url)), url], /ready/);
    const connection = await connect({ servers: url });
    const against = {
      unit: 'round trips',
      async work() {
        const startedAt = performance.now();
        for (let trip = 0; trip < ROUND_TRIPS; trip++) await connection.request('bench.echo');
        return { seconds: (performance.now() - startedAt) / 1000 / ROUND_TRIPS };
      },
    };
    try {
      await messageCases(bench, url, against);
    } finally {
      await connection.close();
      await responder.stop();
    }
  });
}

async function messageCases(bench, url, against) {
  /** The cost of one more unit, from two runs that differ in how many they have. */
  const marginal = (scenario, more, count) => async () => {
    const run = async (settings) => {
      const file = bench.scenario('nats', { ...scenario, ...settings });
      const { seconds, stdout } = await bench.cloudtick(['run', file, '--nats', url, '--json']);
      return { seconds, units: count(JSON.parse(stdout)) };
    };
    const [short, long] = [await run({}), await run(more)];
    return { seconds: (long.seconds - short.seconds) / (long.units - short.units) };
  };

  // The simplest model, so that the case measures the transport. It forecasts at every tick.
  const web = {
    demand: { series: bench.traffic(30, 300) },
    replica: { capacity: 100 },
    scaler: { policy: 'predictive' },
  };
  const everyActor = { tick: '5m', duration: '3d', services: [web], predictor: { model: 'last-value', step: '5m' } };
  await bench.measure(
    'A tick with datacenter, predictor and scaler',
    marginal(everyActor, { duration: '30d' }, ({ ticks }) => ticks),
    { target: 5, against },
  );

  // One task arrives each second and starts at once, so there is one exchange per task.
  const trace = bench.input(
    'one-a-second.csv',
    () => `id,submit_s,runtime_s,cores\n${Array.from({ length: 12_000 }, (_, id) => `${id},${id},5,1\n`).join('')}`,
  );
  const jobs = { duration: '100s', datacenters: [{ hosts: [{ cpu: 32 }] }], jobs: { trace } };
  await bench.measure(
    'A scheduling exchange',
    marginal(jobs, { duration: '12000s' }, (summary) => summary.jobs.submitted),
    { target: 1.5, against },
  );
}
