import { Coordinator } from '@cloudtick/coordinator';
import { SimulatedDatacenter } from '@cloudtick/datacenter';
import { forecasters, Predictor } from '@cloudtick/predictor';
import { type Actor, parseAddress } from '@cloudtick/protocol';
import { Scaler, scalers } from '@cloudtick/scaler';
import { placements, Scheduler, schedulers } from '@cloudtick/scheduler';
import type { ActorFactory } from '@cloudtick/transport';

/** Makes the actor at an address in place of the built-in one, or returns undefined to leave that be. */
export type StandIn = (...args: Parameters<ActorFactory>) => Actor | undefined;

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
  standIns: [] as readonly StandIn[],
  plugins: [] as readonly PluginFile[],
};
export type Catalog = typeof builtIns;

export function actorFactory(catalog: Catalog): ActorFactory {
  return (address, context) => {
    for (const standIn of catalog.standIns) {
      const actor = standIn(address, context);
      if (actor) return actor;
    }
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
