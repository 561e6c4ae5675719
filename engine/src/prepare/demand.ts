import { InputError, sliceRows } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import { type KeyPath, metricKey, type Service } from '@cloudtick/scenario';
import { asDemand } from '@cloudtick/workload';
import { generateDemand } from '@cloudtick/workload/generator';
import { readDemand } from './inputs.ts';
import type { Preparation } from './preparation.ts';

const MIB = 1_048_576;

/** A mean utilisation above this is a percentage. */
const MOST_LIKELY_SHARE = 5;

/** A service's demand as a rate: requests per second, or cores. */
export async function prepareDemand(preparation: Preparation, index: number): Promise<Series> {
  const { source, scenario } = preparation;
  const service = scenario.services[index];
  const { demand, name } = service;
  const { unit, generate } = demand;
  const path = ['services', index, 'demand'];
  const isAverage = unit === 'utilisation' || unit === 'percent';
  if (isAverage !== (demand.replicas !== undefined)) {
    throw source.error(
      [...path, 'replicas'],
      isAverage
        ? 'is required: an average says nothing of the load without the number of replicas'
        : `has no use with the unit ${unit}`,
      'For an average, write { unit: percent, replicas: { series: pods.csv } }, or give a fixed number: --set services.0.demand.replicas=4',
    );
  }
  if (generate && (demand.series ?? demand.prometheus) !== undefined)
    throw source.error(path, 'has both "generate" and a series');
  if (generate && unit === 'counter') throw source.error([...path, 'unit'], 'synthetic demand cannot be a counter');

  const plainUnit = isAverage ? 'cores' : unit;
  const series = generate
    ? asDemand(generateDemand(generate, scenario.seed, index), plainUnit, name)
    : await readDemand(preparation, demand, plainUnit, path);
  return isAverage ? totalOfAverage(preparation, service, series, path) : series;
}

/** Reads the service's further series, on the clock of its demand. */
export async function prepareNamedMetrics(preparation: Preparation, index: number, demand: Series): Promise<void> {
  const { metrics = {}, replica } = preparation.scenario.services[index];
  for (const [name, metric] of Object.entries(metrics)) {
    const path = ['services', index, 'metrics', name];
    if (name === 'memory' && replica.memory) metric.capacity ??= replica.memory * MIB;
    const series = await readDemand(preparation, metric, 'rps', path);
    preparation.series[metricKey(index, name)] = alongside(series, demand, metric.series ?? name);
  }
}

async function totalOfAverage(
  preparation: Preparation,
  service: Service,
  average: Series,
  path: KeyPath,
): Promise<Series> {
  const { demand, replica, replicas } = service;
  const mean = average.value.reduce((sum, value) => sum + value, 0) / average.count;
  if (demand.unit === 'utilisation' && mean > MOST_LIKELY_SHARE) {
    throw preparation.source.error(
      [...path, 'unit'],
      `a utilisation is a share, but this one averages ${mean.toFixed(1)}`,
      'Use the unit percent.',
    );
  }
  const counts = await replicaCounts(preparation, service, average, [...path, 'replicas']);
  replicas.initial ??= Math.max(replicas.min, Math.min(replicas.max, Math.round(counts.value[0])));
  const request = (replica.cpu ? replica.cpu / 1000 : (replica.capacity ?? 1)) / (demand.unit === 'percent' ? 100 : 1);
  let at = 0;
  const value = average.value.map((utilisation, row) => {
    while (at + 1 < counts.timeMs.length && counts.timeMs[at + 1] <= average.timeMs[row]) at++;
    return utilisation * counts.value[at] * request;
  });
  return { ...average, value };
}

async function replicaCounts(preparation: Preparation, { demand }: Service, average: Series, path: KeyPath) {
  const block = demand.replicas ?? 1;
  if (typeof block === 'number') return { timeMs: [0], value: [block] };
  if (block.prometheus === undefined && block.series === undefined) block.series = demand.series;
  return alongside(await readDemand(preparation, block, 'rps', path), average, block.series ?? '');
}

/** `series` with its times counted from the start of `demand`. Its first value also holds before it. */
function alongside(series: Series, demand: Series, file: string): Series {
  const shiftMs = series.originMs - demand.originMs;
  if (shiftMs >= demand.endMs || shiftMs + series.endMs <= 0) {
    const span = ({ originMs, endMs }: Series) =>
      [originMs, originMs + endMs].map((ms) => new Date(ms).toISOString()).join(' to ');
    throw new InputError(
      file,
      `covers ${span(series)}, but the demand covers ${span(demand)}`,
      'Export both over the same time.',
    );
  }
  const first = Math.max(
    0,
    series.timeMs.findLastIndex((ms) => ms + shiftMs <= 0),
  );
  const kept = sliceRows(series, first, series.count);
  const timeMs = kept.timeMs.map((ms, row) => (row === 0 ? 0 : ms + shiftMs));
  return { ...kept, timeMs, originMs: demand.originMs, endMs: series.endMs + shiftMs };
}
