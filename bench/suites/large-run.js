import { withCluster } from '../servers.js';

export default function largeRun(bench) {
  return withCluster(0, async (url) => {
    for (const [tasks, hosts] of [
      [1_000_000, 10_000],
      [10_000_000, 100_000],
    ]) {
      const digests = new Set();
      const run = async (...more) => {
        const datacenters = [{ hosts: [{ count: hosts, cpu: 32 }] }];
        const scenario = { datacenters, jobs: { trace: bench.tasks(tasks, hosts) }, scheduler: { interval: '30s' } };
        const result = await bench.cloudtick(['run', bench.scenario('large-run', scenario), '--json', ...more]);
        if (digests.add(JSON.parse(result.stdout).digest).size > 1) throw new Error('The digests differ.');
        return result;
      };
      await bench.measure(`${tasks / 1e6} million tasks on ${hosts} hosts over NATS`, () => run('--nats', url), {
        target: tasks === 10_000_000 ? 3 : undefined,
        against: { unit: 'of one process', work: run },
      });
    }
  });
}
