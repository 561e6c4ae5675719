import { BIN } from '../harness.js';
import { startUntil, withCluster } from '../servers.js';

export default function sweeps(bench) {
  const sweepOf =
    (tasks, hosts, seeds) =>
    (...more) => {
      const scenario = {
        datacenters: [{ hosts: [{ count: hosts, cpu: 32 }] }],
        jobs: { trace: bench.tasks(tasks, hosts) },
      };
      const grid = ['--vary', 'scheduler.placement=first-fit,best-fit', '--seeds', `${seeds}`];
      return bench.cloudtick(['sweep', bench.scenario('sweep', scenario), ...grid, '--json', ...more]);
    };
  const [heavy, tiny] = [sweepOf(100_000, 40, 40), sweepOf(10, 1, 500)];

  return withCluster(1, async (url) => {
    await bench.measure('80 runs of 100,000 tasks on two threads', () => heavy('--threads', '2'), {
      against: { unit: 'of one thread', work: () => heavy('--threads', '1') },
    });
    const withSecondWorker = async () => {
      const second = await startUntil([BIN, 'serve', 'worker', '--nats', url], /"ready"/, 'stderr');
      return heavy('--nats', url).finally(second.stop);
    };
    await bench.measure('The same on two workers', withSecondWorker, {
      target: (1 / 1.7).toFixed(2),
      against: { unit: 'of one worker', work: () => heavy('--nats', url) },
    });
    await bench.measure('1,000 runs of 10 tasks on one worker', () => tiny('--nats', url), {
      against: { unit: 'of one thread', work: () => tiny('--threads', '1') },
    });
  });
}
