import type { ActorContext } from '@cloudtick/protocol';
import { ownKeys, policyNamed, schedulerBlock } from '@cloudtick/scenario';
import { Cluster } from './cluster.ts';
import type { PlacementDefinition, SchedulerDefinition } from './policy.ts';
import { readQos } from './qos/inputs.ts';
import { QosMeter } from './qos/meter.ts';
import type { Request } from './records.ts';
import { withAdmission } from './rules/admission.ts';
import { withDefragmentation } from './rules/defragment.ts';
import { Pools, withinPools } from './rules/pools.ts';
import { Reservations } from './rules/reservations.ts';

export interface SchedulerRegistry {
  schedulers: readonly SchedulerDefinition[];
  placements: readonly PlacementDefinition[];
}

/** The cluster, and the scenario's policy inside whichever rules the scenario sets. */
export function assemble(
  { spec, shard, state, files }: ActorContext,
  registry: SchedulerRegistry,
  requests: Request[],
) {
  const block = spec.scenario.scheduler;
  const datacenter = spec.scenario.datacenters[shard];
  const qos = readQos(files);
  const definition = policyNamed(registry.schedulers, block.policy);
  const placement = definition.placement ?? policyNamed(registry.placements, block.placement);
  const vmPlacement = policyNamed(registry.placements, datacenter.vmPlacement ?? block.placement);

  const pools = block.pools && new Pools(block.pools, datacenter, spec.jobTypes, placement, state.part('pools'));
  const workers = pools ?? placement.create(state.part('workers'));
  const cluster = new Cluster(state.part('cluster'), workers, vmPlacement.create(state.part('hypervisors')), pools);
  if (block.reservations) {
    cluster.reservations = cluster.watch(new Reservations(block.reservations, cluster.totals, state.part('reserved')));
  }
  const meter = qos && new QosMeter(cluster, qos, shard, state.part('meter'));

  const params = definition.params.parse(ownKeys(block, schedulerBlock));
  let policy = definition.create(params, { cluster, requests, state: state.part('policy'), spec, shard, qos });
  if (block.defragment) policy = withDefragmentation(policy, block.defragment, cluster, state.part('defragment'));
  if (block.admission) policy = withAdmission(policy, block.admission, cluster, state.part('admission'));
  if (pools) policy = withinPools(policy, pools, cluster);
  return { cluster, policy, meter };
}
