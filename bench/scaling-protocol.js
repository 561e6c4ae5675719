// The conditions under which scalers are scored on public series.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each series under `folder`, with its scenario for any scaler and the replica-hours of the two references. */
export function scoredSeries(folder) {
  const [, ...lines] = readFileSync(join(folder, 'scaling-baselines.csv'), 'utf8').trim().split(/\r?\n/);
  return lines.map((line) => {
    const [name, capacity, measureFrom, clairvoyantHours, hpaHours] = line.split(',');
    const service = {
      demand: { series: join(folder, 'series-clean', `${name}.csv`), unit: 'rps' },
      replica: { capacity: Number(capacity), startup: '4m' },
      replicas: { min: 1, max: 100_000 },
    };
    return {
      name,
      scenario: (scaler) => ({ tick: '15s', measureFrom: `${measureFrom}s`, services: [{ ...service, scaler }] }),
      wasteRatio: (replicaHours) => (replicaHours - clairvoyantHours) / (hpaHours - clairvoyantHours),
    };
  });
}

export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
