import { SECOND_MS } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import { formatSeconds } from '@cloudtick/results';
import {
  demandKey,
  formatDuration,
  hasMachines,
  LIMITS,
  roundUp,
  type Service,
  type Target,
} from '@cloudtick/scenario';
import type { Manifest } from '../manifests/manifest.ts';
import { matchMetrics } from '../manifests/match-metrics.ts';
import { prepareDemand, prepareNamedMetrics } from './demand.ts';
import { applyManifest } from './manifest.ts';
import type { Preparation } from './preparation.ts';
import { prepareScaler } from './scaler.ts';

/** Without a stated capacity, a replica is sized so that mean demand needs this many. */
const ASSUMED_MEAN_REPLICAS = 10;
/** Or so that a manifest's target for each replica is this share of it. */
const ASSUMED_TARGET = 0.7;

/** Beside demand in millicores, a capacity of this many cores was meant in millicores too. */
const UNLIKELY_CORES = 100;

const REQUEST_UNITS = ['rps', 'count', 'counter'];

/** Reads a service's demand, fills in what the scenario leaves open, and describes it for its scaler. */
export async function prepareService(preparation: Preparation, index: number): Promise<Target> {
  const { scenario, source, catalog } = preparation;
  const service = scenario.services[index];
  const { name, replica, replicas, scaler } = service;
  const path = ['services', index];
  const assume = (fact: string) => preparation.assumptions.add(`${name}: ${fact}.`);

  const policy = preparation.choose(catalog.scalers, scaler.policy, [...path, 'scaler', 'policy']);
  const manifest = await applyManifest(preparation, index, assume);
  checkService(preparation, service, index);
  const demand = await prepareDemand(preparation, index);
  preparation.series[demandKey(index)] = demand;
  await prepareNamedMetrics(preparation, index, demand);
  const endMs = Math.min(demand.endMs, scenario.duration ?? Infinity);
  if (scenario.measureFrom >= endMs) {
    throw source.error(['measureFrom'], `nothing is left to measure: ${name} ends after ${formatDuration(endMs)}`);
  }
  if (endMs / scenario.tick > LIMITS.ticks) {
    throw source.error(['tick'], `the run would be past the limit of ${LIMITS.ticks} ticks`, 'Use a longer tick.');
  }

  const firstOriginMs = preparation.series[demandKey(0)].originMs;
  if (
    Math.abs(demand.originMs - firstOriginMs) >= demand.stepMs &&
    !(service.demand.generate ?? scenario.services[0].demand.generate)
  ) {
    const apart = formatSeconds(Math.abs(demand.originMs - firstOriginMs) / SECOND_MS);
    assume(
      `its series and that of ${scenario.services[0].name} both start at time 0, though they were recorded ${apart} apart`,
    );
  }
  if (endMs < (scenario.duration ?? 0)) assume(`it ends with its demand, after ${formatDuration(endMs)}`);

  const unit = REQUEST_UNITS.includes(service.demand.unit) ? 'rps' : 'cores';
  if (!source.has([...path, 'demand', 'unit'])) assume('demand is in requests per second');
  if (!source.has([...path, 'replica', 'startup']))
    assume(`a replica takes ${formatDuration(replica.startup)} to start`);
  replica.capacity ??=
    unit === 'cores' ? cpuCapacity(service, manifest, assume) : assumedCapacity(demand, service, manifest, assume);
  if (!replica.cpu && !replica.memory && scenario.datacenters.some(hasMachines)) {
    assume('replicas take no room on the hosts, as replica.cpu and replica.memory are not given');
  }
  if (service.slo && !replica.serviceTime) assume('the SLO is not measured, as replica.serviceTime is not given');
  const { capacity, startup: startupMs } = replica;
  const { min, max } = replicas;
  // One that sees the future must be ready for all that comes before its first order could arrive.
  const firstNeed = peakUntil(demand, policy.seesFuture ? startupMs + scenario.tick : 0);
  replicas.initial ??= Math.max(min, Math.min(max, roundUp(firstNeed / capacity)));
  const { initial } = replicas;
  const { originMs } = demand;
  const target: Target = {
    name,
    shard: 0,
    unit,
    capacity,
    startupMs,
    min,
    max,
    initial,
    endMs,
    originMs,
    scaler,
    horizonMs: 0,
  };
  const params = prepareScaler(preparation, policy, { target, service, manifest }, [...path, 'scaler'], assume);
  const horizonMs = policy.horizonMs?.(params, { startupMs, tickMs: scenario.tick }) ?? 0;
  // A forecast is as old as the metrics by the time it is used.
  if (horizonMs > 0) target.horizonMs = horizonMs + (service.metricDelay ?? 0);
  if (policy.seesFuture)
    assume(`the policy ${policy.name} knows the future, so it is a bound that no real scaler can reach`);
  return target;
}

function checkService({ source }: Preparation, { demand, replica }: Service, index: number): void {
  const path = ['services', index];
  if (demand.unit === 'millicores' && (replica.capacity ?? 0) >= UNLIKELY_CORES) {
    throw source.error(
      [...path, 'replica', 'capacity'],
      `is in cores, and ${replica.capacity} is unlikely`,
      `Did you mean ${Number(replica.capacity) / 1000}?`,
    );
  }
  if (replica.cpuLimit !== undefined && replica.cpuLimit < Math.max(1, replica.cpu ?? 0)) {
    throw source.error([...path, 'replica', 'cpuLimit'], 'must be above 0, and not below the request in replica.cpu');
  }
}

function cpuCapacity({ replica }: Service, manifest: Manifest | undefined, assume: (fact: string) => void): number {
  const cores = (replica.cpuLimit || replica.cpu || 1000) / 1000;
  const unlimited = manifest?.pod?.withoutCpuLimit ?? [];
  if (!replica.cpuLimit)
    assume(`a replica serves ${cores} cores${replica.cpu ? ', its request, as it has no CPU limit' : ''}`);
  else if (unlimited.length > 0)
    assume(`a container with no CPU limit uses at most its request: ${unlimited.join(', ')}`);
  return cores;
}

function assumedCapacity(
  { value, count }: Series,
  service: Service,
  manifest: Manifest | undefined,
  assume: (fact: string) => void,
): number {
  const metrics = manifest ? matchMetrics(manifest, service, 'rps').metrics : [];
  const aim = metrics.find(({ metric, type }) => metric === 'demand' && type === 'AverageValue')?.target;
  const guess = aim ? aim / ASSUMED_TARGET : value.reduce((sum, rate) => sum + rate, 0) / count / ASSUMED_MEAN_REPLICAS;
  const capacity = Number(guess.toPrecision(2)) || 1;
  assume(`a replica serves ${capacity} requests per second`);
  return capacity;
}

function peakUntil({ count, timeMs, value }: Series, untilMs: number): number {
  let peak = value[0];
  for (let row = 1; row < count && timeMs[row] < untilMs; row++) peak = Math.max(peak, value[row]);
  return peak;
}
