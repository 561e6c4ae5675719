import { fileURLToPath } from 'node:url';

/** Each Python example against its JavaScript twin. It needs a Python with protobuf, as $CLOUDTICK_PYTHON or python3. */
export default async function python(bench) {
  const twins = (name, example, scenario) => {
    const run = (extension) => {
      const plugin = fileURLToPath(new URL(`../../examples/plugins/${example}.${extension}`, import.meta.url));
      return bench.cloudtick(['run', bench.scenario('python', scenario()), '--plugin', plugin]);
    };
    return bench.measure(name, () => run('py'), { against: { unit: 'x JavaScript', work: () => run('js') } });
  };
  const service = (policy) => ({
    demand: { series: bench.traffic(14, 300) },
    replica: { capacity: 100 },
    scaler: { policy },
  });

  await twins('A Python scaler, two weeks at 30 s ticks', 'headroom', () => ({ services: [service('headroom')] }));
  await twins('A Python forecaster, two weeks at 5 min steps', 'moving-average', () => ({
    services: [service('predictive')],
    predictor: { model: 'moving-average' },
  }));
  await twins('A Python scheduler, 10,000 tasks', 'largest-first', () => ({
    datacenters: [{ hosts: [{ count: 10, cpu: 32 }] }],
    jobs: { trace: bench.tasks(10_000, 10) },
    scheduler: { policy: 'largest-first' },
  }));
}
