// The conditions under which scalers are scored.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The overloaded share that every scaler must keep to. */
export const LIMIT = 0.01;

/** A series with its scenario for any scaler, and the waste ratio of any cost. `references` gives their replica-hours. */
export function underProtocol({ name, file, capacity, fromSeconds, references }) {
  const service = {
    demand: { series: file, unit: 'rps' },
    replica: { capacity, startup: '4m' },
    replicas: { min: 1, max: 100_000 },
  };
  return {
    name,
    scenario: (scaler) => ({ tick: '15s', measureFrom: `${fromSeconds}s`, services: [{ ...service, scaler }] }),
    wasteRatio(replicaHours) {
      const { clairvoyantHours, hpaHours } = references();
      return (replicaHours - clairvoyantHours) / (hpaHours - clairvoyantHours);
    },
  };
}

/** The series under `folder` whose references an independent simulation gave. */
export function scoredSeries(folder) {
  const [, ...lines] = readFileSync(join(folder, 'scaling-baselines.csv'), 'utf8').trim().split(/\r?\n/);
  return lines.map((line) => {
    const [name, ...cells] = line.split(',');
    const [capacity, fromSeconds, clairvoyantHours, hpaHours] = cells.map(Number);
    const file = join(folder, 'series-clean', `${name}.csv`);
    return underProtocol({ name, file, capacity, fromSeconds, references: () => ({ clairvoyantHours, hpaHours }) });
  });
}

export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
