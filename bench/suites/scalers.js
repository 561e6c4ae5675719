const FACTS = ['--unit', 'rps', '--startup', '4m', '--replica-capacity', '100', '--set', 'tick=15s'];
const LATENCY = ['--set', 'services.0.replica.serviceTime=50ms', '--set', 'services.0.slo.latency=500ms'];

export default async function scalers(bench) {
  const month =
    (command, stepSeconds, policy, ...rest) =>
    () => [command, bench.traffic(30, stepSeconds), ...FACTS, '--scaler', policy, ...rest];

  await bench.command('A month at 15 s ticks, hpa', month('run', 300, 'hpa'), { target: 1.5 });
  await bench.command('A month of 15 s samples, hpa', month('run', 15, 'hpa'), { target: 1.5 });
  await bench.command('A month of 15 s samples, hpa, with latency', month('run', 15, 'hpa', ...LATENCY));
  await bench.command('A month at 2 s ticks, knative', month('run', 300, 'knative'));
  await bench.command('Tuning 200 HPA settings on a month', month('tune', 300, 'hpa'), { target: 60 });
}
