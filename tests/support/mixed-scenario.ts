import { randomSource, taskTable, trafficTable } from '../../bench/inputs.js';

/** Jobs and a predictive service that compete for hosts, long enough for the predictor to train. */
export const mixedScenario = {
  tick: '5m',
  datacenters: [{ hosts: [{ count: 3, cpu: 16, memory: '64Gi', power: { idleWatts: 50, maxWatts: 200 } }] }],
  jobs: { trace: 'jobs.csv' },
  services: [
    {
      name: 'web',
      demand: { series: 'traffic.csv' },
      replica: { capacity: 50, startup: '7m', cpu: 1, memory: '1Gi' },
      scaler: { policy: 'predictive' },
    },
  ],
};

export const mixedFiles = {
  'jobs.csv': taskTable(randomSource(1), { tasks: 600, cores: 40, days: 3 }),
  'traffic.csv': trafficTable(randomSource(2), { days: 3, stepSeconds: 600, mean: 500 }),
};
