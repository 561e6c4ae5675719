import { suggest } from '@cloudtick/kernel';
import { carbonKey, type Datacenter, datacenter, type KeyPath, LIMITS } from '@cloudtick/scenario';
import { CATALOGUE, CATALOGUE_PRICES, type VmPool, vmType } from '@cloudtick/scenario/vms';
import { readSeriesInput } from './inputs.ts';
import type { Preparation } from './preparation.ts';

const USUAL_MOST_VMS = 1000;
const QUARTER_POOL = { count: 4, cpu: 128, memory: '512Gi', gpu: 8, disk: '2560Gi' };
/** 512 cores, 2 TB of memory, 32 GPUs and 10 TB of disk, in parts that each hold the paper's largest task. */
const PAPER_POOL = { hosts: [QUARTER_POOL], vms: [QUARTER_POOL] };

/** Spells out the presets and VM types of the datacenters that the scenario has, and checks what they hold. */
export function prepareDatacenters(preparation: Preparation): void {
  const { scenario, source, catalog } = preparation;
  for (const [shard, site] of scenario.datacenters.entries()) {
    const path = ['datacenters', shard];
    if (site.preset) {
      if (site.hosts.length + site.vms.length > 0) {
        throw source.error([...path, 'preset'], 'stands in place of "hosts" and "vms"', 'Remove it, or them.');
      }
      const { hosts, vms } = source.check(datacenter, PAPER_POOL);
      Object.assign(site, { hosts, vms, preset: undefined });
    }
    for (const [index, pool] of site.vms.entries()) settlePool(preparation, site, pool, [...path, 'vms', index]);
    if (site.vmPlacement) preparation.choose(catalog.placements, site.vmPlacement, [...path, 'vmPlacement']);
    if (site.migration && (site.hosts.length === 0 || site.vms.length === 0)) {
      throw source.error([...path, 'migration'], 'needs both "hosts" and "vms"');
    }
    if (site.carbon && !(site.hosts.length > 0 && site.hosts.every(({ power }) => power))) {
      throw source.error([...path, 'carbon'], 'needs hosts that all have "power"');
    }
  }
  const vms = scenario.datacenters.flatMap((site) => site.vms).reduce((sum, { count }) => sum + count, 0);
  if (vms > LIMITS.hosts) throw source.error(['datacenters'], `is past the limit of ${LIMITS.hosts} VMs`);
}

/** Gives each datacenter that reports carbon a series of grams per kWh, which starts at time 0. */
export async function prepareCarbon(preparation: Preparation): Promise<void> {
  const { scenario, source, series, assumptions } = preparation;
  for (const [shard, { name, carbon }] of scenario.datacenters.entries()) {
    if (!carbon) continue;
    const path = ['datacenters', shard, 'carbon'];
    if (carbon.gramsPerKwh !== undefined) {
      const [timeMs, value] = [Float64Array.of(0), Float64Array.of(carbon.gramsPerKwh)];
      series[carbonKey(shard)] = { count: 1, timeMs, value, endMs: 0, stepMs: 0, originMs: 0 };
      continue;
    }
    const { series: read } = await readSeriesInput(preparation, carbon, path);
    if (read.value.some((grams) => grams < 0)) throw source.error(path, 'the series has a negative intensity');
    series[carbonKey(shard)] = read;
    assumptions.add(`${name}: the carbon series starts with the run, and its last value holds after it ends.`);
  }
}

function settlePool({ source, assumptions }: Preparation, site: Datacenter, pool: VmPool, path: KeyPath): void {
  if (pool.type !== undefined) {
    const own = new Map(Object.entries(site.vmTypes ?? {}));
    if (!own.has(pool.type) && !Object.hasOwn(CATALOGUE, pool.type)) {
      const mend = suggest(pool.type, [...own.keys(), ...Object.keys(CATALOGUE)]);
      throw source.error([...path, 'type'], `"${pool.type}" is not known`, mend);
    }
    const type = own.get(pool.type) ?? vmType.parse(CATALOGUE[pool.type]);
    const isPriced = pool[pool.spot ? 'spotPricePerHour' : 'pricePerHour'] !== undefined;
    if (!own.has(pool.type) && !isPriced) assumptions.add(`Built-in VM types have ${CATALOGUE_PRICES}.`);
    Object.assign(pool, { ...type, ...pool, cpu: pool.cpu || type.cpu });
  }
  if (pool.cpu === 0) throw source.error(path, 'needs a "type", or "cpu" above 0');
  if (pool.spot && pool.pricePerHour !== undefined && pool.spotPricePerHour === undefined) {
    throw source.error([...path, 'spot'], 'needs "spotPricePerHour" beside "pricePerHour"');
  }
  if (pool.spot && pool.spot.interruptEvery <= pool.spot.notice) {
    throw source.error([...path, 'spot', 'interruptEvery'], 'must be longer than the notice');
  }
  const holds = ({ cpu, memory = Infinity, gpu, disk = Infinity }: Datacenter['hosts'][number]) =>
    pool.cpu <= cpu && (pool.memory ?? 0) <= memory && (pool.gpu ?? 0) <= gpu && (pool.disk ?? 0) <= disk;
  if (site.hosts.length > 0 && !site.hosts.some(holds)) throw source.error(path, 'such a VM fits on none of the hosts');
  for (const key of ['memory', 'disk'] as const) {
    if (pool[key] === undefined && site.hosts.some((host) => host[key] !== undefined)) {
      assumptions.add(`VMs without "${key}" take none of their host's, and set no limit on it.`);
    }
  }

  const isStatic = pool.scaler.policy === 'static';
  pool.name ??= site.vms.length > 1 && !pool.type ? `vms-${String(path.at(-1))}` : (pool.type ?? 'vms');
  if (!source.has([...path, 'count']) && pool.min !== undefined) pool.count = isStatic ? pool.min || 1 : pool.min;
  pool.min ??= Math.min(1, pool.count);
  pool.max ??= isStatic ? pool.count : Math.max(pool.count, USUAL_MOST_VMS);
  if (pool.count < pool.min || pool.count > pool.max) {
    throw source.error([...path, 'count'], `${pool.count} is not between min (${pool.min}) and max (${pool.max})`);
  }
}
