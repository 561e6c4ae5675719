import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { connect } from 'nats';
import { BIN } from '../harness.js';

const ROUND_TRIPS = 5000;

/** Starts node on `args`, and resolves once it has printed a match of `pattern`. */
export async function startUntil(args, pattern) {
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'ignore'] });
  let output = '';
  while (!pattern.test(output)) output += (await once(child.stdout, 'data'))[0];
  return { match: pattern.exec(output)[0], stop: () => child.kill() && once(child, 'exit') };
}

export default async function nats(bench) {
  const cluster = await startUntil([BIN, 'cluster', '--port', '0'], /nats:\S+/);
  const url = cluster.match;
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
  try {
    const web = {
      demand: { series: bench.traffic(30, 300) },
      replica: { capacity: 100 },
      scaler: { policy: 'predictive' },
    };
    const everyActor = { tick: '15s', duration: '1h', services: [web], predictor: { step: '15s' } };
    await bench.measure(
      'A tick with datacenter, predictor and scaler',
      marginal(everyActor, { duration: '24h' }, ({ ticks }) => ticks),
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
  } finally {
    await connection.close();
    await responder.stop();
    await cluster.stop();
  }
}
