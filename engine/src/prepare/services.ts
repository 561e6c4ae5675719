import type { Series } from '@cloudtick/protocol';
import {
  demandKey,
  formatDuration,
  LIMITS,
  roundUp,
  type Service,
  scalerBlock,
  type Target,
} from '@cloudtick/scenario';
import { asDemand } from '@cloudtick/workload';
import type { Preparation } from './preparation.ts';

/** Without a stated capacity, a replica is sized so that mean demand needs this many. */
const ASSUMED_MEAN_REPLICAS = 10;

/** Reads a service's demand, fills in what the scenario leaves open, and describes it for its scaler. */
export async function prepareService(preparation: Preparation, index: number): Promise<Target> {
  const { scenario, source, catalog } = preparation;
  const service = scenario.services[index];
  const { name, replica, replicas, scaler } = service;
  const path = ['services', index];
  const assume = (fact: string) => preparation.assumptions.add(`${name}: ${fact}.`);

  const policy = preparation.choose(catalog.scalers, scaler.policy, [...path, 'scaler', 'policy']);
  const params = preparation.checkParams(policy, scaler, scalerBlock, [...path, 'scaler']);
  const demand = await readDemand(preparation, service);
  preparation.series[demandKey(index)] = demand;
  const endMs = Math.min(demand.endMs, scenario.duration ?? Infinity);
  if (scenario.measureFrom >= endMs) {
    throw source.error(['measureFrom'], `nothing is left to measure: ${name} ends after ${formatDuration(endMs)}`);
  }
  if (endMs / scenario.tick > LIMITS.ticks) {
    throw source.error(['tick'], `the run would be past the limit of ${LIMITS.ticks} ticks`, 'Use a longer tick.');
  }

  const unit = service.demand.unit.endsWith('cores') ? 'cores' : 'rps';
  if (!source.has([...path, 'demand', 'unit'])) assume('demand is in requests per second');
  if (!source.has([...path, 'replica', 'startup']))
    assume(`a replica takes ${formatDuration(replica.startup)} to start`);
  if (replica.capacity === undefined) {
    const mean = demand.value.reduce((sum, value) => sum + value, 0) / demand.count;
    replica.capacity =
      unit === 'cores' ? (replica.cpu || 1000) / 1000 : Number((mean / ASSUMED_MEAN_REPLICAS).toPrecision(2)) || 1;
    assume(`a replica serves ${replica.capacity} ${unit === 'cores' ? 'cores' : 'requests per second'}`);
  }
  if (!replica.cpu && !replica.memory && scenario.datacenters.some(({ hosts }) => hosts.length > 0)) {
    assume('replicas take no room on the hosts, as replica.cpu and replica.memory are not given');
  }
  const { capacity, startup: startupMs } = replica;
  const { min, max } = replicas;
  replicas.initial ??= Math.max(min, Math.min(max, roundUp(demand.value[0] / capacity)));
  const horizonMs = policy.horizonMs?.(params, { startupMs, tickMs: scenario.tick }) ?? 0;
  return {
    name,
    shard: 0,
    unit,
    capacity,
    startupMs,
    min,
    max,
    initial: replicas.initial,
    endMs,
    originMs: demand.originMs,
    scaler,
    horizonMs,
  };
}

async function readDemand(preparation: Preparation, { demand }: Service): Promise<Series> {
  const { series: path = '', unit, replicas, ...options } = demand;
  const file = preparation.source.resolvePath(path);
  demand.series = file;
  const reading = await preparation.cache.series(file, options);
  preparation.addInput(file, reading);
  return asDemand(reading.series, unit as 'rps', file);
}
