import { Coordinator } from '@cloudtick/coordinator';
import { SimulatedDatacenter } from '@cloudtick/datacenter';
import { forecasters, Predictor } from '@cloudtick/predictor';
import { parseAddress } from '@cloudtick/protocol';
import { Scaler, scalers } from '@cloudtick/scaler';
import { placements, Scheduler, schedulers } from '@cloudtick/scheduler';
import type { ActorFactory } from '@cloudtick/transport';

export interface PluginFile {
  path: string;
  sha256: string;
}

/** Every policy that a scenario may name, and the plug-ins that some of them came from. */
export const builtIns = {
  schedulers,
  placements,
  scalers,
  forecasters,
  plugins: [] as readonly PluginFile[],
};
export type Catalog = typeof builtIns;

export function actorFactory(catalog: Catalog): ActorFactory {
  return (address, context) => {
    switch (parseAddress(address).role) {
      case 'coordinator':
        return new Coordinator(context);
      case 'datacenter':
        return new SimulatedDatacenter(context);
      case 'scheduler':
        return new Scheduler(context, catalog);
      case 'predictor':
        return new Predictor(context, catalog);
      case 'scaler':
        return new Scaler(context, catalog);
      default:
        throw new Error(`"${address}" is not an actor.`);
    }
  };
}
