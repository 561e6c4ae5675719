import { LIMITS, scalerBlock, type Target } from '@cloudtick/scenario';
import { GENERATED_ORIGIN_MS } from '@cloudtick/workload/generator';
import type { Preparation } from './preparation.ts';
import { checkWatches } from './scaler.ts';

/** Describes each VM pool for its scaler, datacenter by datacenter. They follow the `services` among the targets. */
export function preparePools(preparation: Preparation, services: Target[]): Target[] {
  const { scenario, source, catalog } = preparation;
  const { datacenters } = scenario;
  const names = new Set([...services, ...datacenters].map(({ name }) => name));
  return datacenters.flatMap((site, shard) =>
    site.vms.map((pool, index): Target => {
      const path = ['datacenters', shard, 'vms', index];
      const { scaler, startup: startupMs, count, min = count, max = count } = pool;
      const name = datacenters.length > 1 ? `${site.name}/${pool.name}` : `${pool.name}`;
      if (names.has(name)) throw source.error([...path, 'name'], `"${name}" is used twice`, 'Give each its own name.');
      names.add(name);
      const policy = preparation.choose(catalog.scalers, scaler.policy, [...path, 'scaler', 'policy']);
      const params = preparation.checkParams(policy, scaler, scalerBlock, [...path, 'scaler']);
      if (scaler.manifest)
        throw source.error([...path, 'scaler', 'manifest'], 'describes a service, not a pool of VMs');
      if (policy.seesFuture) {
        throw source.error([...path, 'scaler', 'policy'], `${policy.name} needs a demand series, and a pool has none`);
      }
      const target: Target = {
        name,
        shard,
        unit: 'cores',
        capacity: pool.cpu / 1000,
        startupMs,
        min,
        max,
        initial: count,
        endMs: scenario.duration ?? LIMITS.timeMs,
        originMs: services[0]?.originMs ?? GENERATED_ORIGIN_MS,
        scaler,
        horizonMs: policy.horizonMs?.(params, { startupMs, tickMs: scenario.tick }) ?? 0,
      };
      checkWatches(preparation, policy, params, { target }, [...path, 'scaler']);
      return target;
    }),
  );
}
