import { join } from 'node:path';

export default async function generate(bench) {
  const file = (name) => join(bench.folder, name);
  const made = (jobs, out) => ['generate', '--jobs', String(jobs), '--out', file(out), '--force'];
  const layered = {
    datacenters: [
      {
        hosts: [
          {
            count: 120,
            cpu: 64,
            power: { watts: [50, 100, 110, 120, 130, 150, 160, 175, 190, 200, 215] },
            powerOff: {},
            failures: { every: '30d' },
          },
        ],
        vms: [{ cpu: 16, count: 200, max: 480, spot: { interruptEvery: '2d' }, scaler: { policy: 'threshold' } }],
        migration: {},
      },
    ],
  };

  await bench.command('generate 1,000 jobs', () => made(1000, 'generated-small.csv'));
  await bench.command('generate 10,000 jobs', () => made(10_000, 'generated.csv'), { target: 1.5 });
  await bench.command('generate 10,000 jobs as Parquet', () => made(10_000, 'generated.parquet'));
  await bench.command('generate 50,000 jobs', () => made(50_000, 'generated-large.csv'), { target: 4 });
  await bench.command('generate 50,000 jobs like a trace of 250,000', () => [
    ...made(50_000, 'generated-large.csv'),
    '--like',
    bench.tasks(250_000, 100),
  ]);
  await bench.measure('validate the export of 10,000 jobs', async () => {
    await bench.cloudtick(made(10_000, 'generated.csv'));
    return bench.cloudtick(['validate', file('generated.csv')]);
  });
  await bench.command('250,000 tasks on scaled spot VMs, with faults, migration and power-off', () => [
    'run',
    bench.scenario('layered', { ...layered, jobs: { trace: bench.tasks(250_000, 100) } }),
  ]);
}
