import { jobsRun } from './run.js';

/** Ten times the largest cases of the `run` and `generate` suites. */
export default async function tenfold(bench) {
  const trace = () => bench.tasks(25_000_000, 10_000);
  const yardstick = { unit: 'x the yardstick on them', work: () => bench.node([bench.yardstick, trace(), '8700']) };
  await bench.command('25 million tasks on 8,700 hosts', () => jobsRun(bench, trace(), 8700), {
    target: 2.5,
    against: bench.yardstick && yardstick,
  });
  await bench.command('generate 500,000 jobs', () => ['generate', '--jobs', '500000', '--out', 'runs/generated.csv'], {
    target: 40,
  });
}
