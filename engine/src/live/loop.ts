import { join } from 'node:path';
import { Coordinator, castOf, conduct } from '@cloudtick/coordinator';
import { type Cloud, type Handover, ObservedDatacenter } from '@cloudtick/datacenter/providers';
import { parseAddress, type ScalingDecision } from '@cloudtick/protocol';
import { ScenarioSource } from '@cloudtick/scenario';
import { type ActorFactory, Stage } from '@cloudtick/transport';
import { actorFactory, type Catalog } from '../catalog.ts';
import { type PreparedRun, prepareRun } from '../prepare/prepare.ts';
import { RECORDING } from './recording.ts';

/** A live run and its replay both start from the recording's files, so they start alike. */
export async function prepareLoop(folder: string, catalog: Catalog): Promise<PreparedRun> {
  const source = await ScenarioSource.read(join(folder, RECORDING.scenario));
  const warmUp = source.with('services.0.demand.series', RECORDING.history, source.name).with('measureFrom', '0s');
  const run = await prepareRun(warmUp, { catalog });
  // It is the cloud that ends this run. A spec is JSON, which has no infinity.
  run.setup.spec.targets[0].endMs = Number.MAX_SAFE_INTEGER;
  return run;
}

export interface Loop {
  handover: Handover;
  cloud: Cloud;
  /** Hears of each decision after the handover, before it is acted on. */
  onDecision(decision: ScalingDecision): void;
  /** The URL of a NATS server whose services are to forecast and decide. */
  nats?: string;
}

/** The usual coordinator, predictor and scaler, with a cloud at the datacenter's address. */
export async function runLoop(
  { setup, catalog }: PreparedRun,
  { handover, cloud, onDecision, nats }: Loop,
): Promise<void> {
  const createUsual = actorFactory(catalog);
  const createActor: ActorFactory = (address, context) => {
    const { role } = parseAddress(address);
    if (role === 'datacenter') return new ObservedDatacenter(context, handover, cloud);
    if (role !== 'coordinator') return createUsual(address, context);
    return new Coordinator(context, (decision) => {
      if (decision.timeMs > handover.timeMs) onDecision(decision);
    });
  };
  const cast = castOf(setup.spec);
  if (nats) {
    const { conductFromHere } = await import('../cluster/from-here.ts');
    const remote = cast.filter((address) => address === 'predictor' || address === 'scaler');
    await conductFromHere(setup, nats, createActor, remote, { catalog });
    return;
  }
  const stage = new Stage(setup, createActor);
  try {
    for (const address of cast) stage.spawn(address);
    await conduct(stage, []);
  } finally {
    await stage.close();
  }
}
