import { taskTable } from '../inputs.js';

const host = { cpu: 32, memory: '256Gi', power: { idleWatts: 60, maxWatts: 260 } };

export function jobsRun(bench, trace, count) {
  return ['run', bench.scenario('jobs', { datacenters: [{ hosts: [{ ...host, count }] }], jobs: { trace } })];
}

export default async function run(bench) {
  const jobs = (trace, count) => jobsRun(bench, trace, count);
  const varied = () =>
    bench.input('tasks-varied.csv', (random) =>
      taskTable(random, { tasks: 2_500_000, cores: 32_000, extra: { memory_mb: () => Math.ceil(54_000 * random()) } }),
    );
  const month = ['--unit', 'rps', '--startup', '4m', '--replica-capacity', '100', '--set', 'tick=15s'];

  await bench.command('--help', () => ['--help'], { target: 0.2 });
  await bench.command('25,000 tasks on 9 hosts', () => jobs(bench.tasks(25_000, 10), 9), { target: 0.7 });
  await bench.command('2.5 million tasks on 870 hosts', () => jobs(bench.tasks(2_500_000, 1000), 870), { target: 2.3 });
  await bench.command('2.5 million tasks of varied CPU and memory on 1,000 hosts', () => jobs(varied(), 1000));
  await bench.command(
    'A month at 15 s ticks, threshold',
    () => ['run', bench.traffic(30, 300), ...month, '--scaler', 'threshold'],
    { target: 1.5 },
  );
  await bench.command(
    'A month at 15 s ticks, predictive',
    () => ['run', bench.traffic(30, 300), ...month, '--scaler', 'predictive'],
    { target: 10 },
  );
  const throughLibrary = (tasks, hosts, count) => () => {
    const library = new URL('../../dist/library.js', import.meta.url);
    const code = `import('${library}').then(({ simulate }) => simulate(process.argv[1]))`;
    return bench.node(['-e', code, jobs(bench.tasks(tasks, hosts), count)[1]]);
  };
  await bench.measure('25,000 tasks through the library', throughLibrary(25_000, 10, 9));
  await bench.measure('2.5 million tasks through the library', throughLibrary(2_500_000, 1000, 870));
}
