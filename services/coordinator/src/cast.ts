import { type Address, addressOf } from '@cloudtick/protocol';
import { hasMachines, type RunSpec } from '@cloudtick/scenario';

/** The addresses of the actors that a run needs. */
export function castOf({ scenario, targets }: RunSpec): Address[] {
  const cast = ['coordinator'];
  for (const [shard, datacenter] of scenario.datacenters.entries()) {
    cast.push(addressOf('datacenter', shard));
    if (hasMachines(datacenter)) cast.push(addressOf('scheduler', shard));
  }
  if (targets.some(({ horizonMs }) => horizonMs > 0)) cast.push('predictor');
  if (targets.length > 0) cast.push('scaler');
  return cast;
}
