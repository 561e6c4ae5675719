import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { LiveCloud } from '@cloudtick/datacenter/providers';
import { SECOND_MS } from '@cloudtick/kernel';
import type { ScalingDecision } from '@cloudtick/protocol';
import type { Reading } from '@cloudtick/protocol/provider';
import type { ScenarioInput } from '@cloudtick/scenario';
import type { ProviderBlock } from '@cloudtick/scenario/provider';
import type { Catalog } from '../catalog.ts';
import type { Happening } from './audit.ts';
import type { Connection } from './connection.ts';
import { prepareLoop, runLoop } from './loop.ts';
import { startRecording } from './recording.ts';
import { Tally } from './tally.ts';

/** At the default tick, this is the five minutes for which a HorizontalPodAutoscaler hesitates. */
const SETTLE_TICKS = 10;

export interface ServiceRun {
  folder: string;
  scenario: ScenarioInput;
  assumptions: string[];
  block: ProviderBlock;
  connection: Connection;
  catalog: Catalog;
  apply: boolean;
  durationMs: number;
  nats: string | undefined;
  signal: AbortSignal;
  audit(happening: Happening): void;
  onReading(reading: Reading): void;
}

/** One service, from its warm-up until the signal or the end of the duration. */
export async function runService(settings: ServiceRun): Promise<Tally> {
  const { folder, block, connection, audit, signal } = settings;
  const { provider, demand, handover, originMs } = connection;
  const recording = await startRecording(folder, settings.scenario, connection);
  const run = await prepareLoop(folder, settings.catalog);
  const [target] = run.setup.spec.targets;
  const { min, max } = target;
  const tickMs = run.setup.spec.scenario.tick;
  const { stepUp, stepDown, settle: settleMs = SETTLE_TICKS * tickMs } = block;
  const holder = settings.apply ? `${hostname()}_${randomUUID().slice(0, 8)}` : undefined;
  const tally = new Tally(target, provider.description, handover);
  let decision: ScalingDecision | undefined;

  const cloud = new LiveCloud({
    provider,
    readDemand: demand.latest,
    rules: { min, max, stepUp, stepDown, tickMs, settleMs },
    holder,
    timeoutMs: block.timeout,
    originMs,
    durationMs: settings.durationMs,
    signal,
    onEvent(event) {
      if ('subject' in event) return audit(event);
      tally.addAction(event.event);
      audit({ ...event, reason: decision?.reason, inputs: decision?.inputs });
    },
    onReading(reading) {
      recording.addReading(reading);
      tally.addReading(reading);
      settings.onReading(reading);
    },
  });
  const onDecision = (made: ScalingDecision) => {
    decision = made;
    recording.addDecision(made);
    tally.addWish(made.to);
  };

  const warmUpSeconds = handover.timeMs / SECOND_MS;
  audit({
    event: 'started',
    target: provider.description,
    holder,
    replicas: handover.replicas,
    min,
    max,
    warmUpSeconds,
  });
  for (const note of settings.assumptions) audit({ event: 'assumed', note });
  try {
    await runLoop(run, { handover, cloud, onDecision, nats: settings.nats }).finally(() => cloud.release());
  } catch (cause) {
    audit({ event: 'stopped', note: (cause as Error).message });
    throw cause;
  }
  audit({ event: 'stopped' });
  return tally;
}
