import {
  CloudError,
  type DemandSource,
  type Handover,
  openDemand,
  openProvider,
  type Provider,
  type Sample,
} from '@cloudtick/datacenter/providers';
import { MINUTE_MS, RunError, SECOND_MS } from '@cloudtick/kernel';
import type { ScenarioSource } from '@cloudtick/scenario';
import type { LiveScenario } from './checks.ts';

/** A service's target and demand, both found to answer, and what is known of its past. */
export interface Connection {
  provider: Provider;
  demand: DemandSource;
  /** The Unix time of the run's time 0, which is where the history begins. */
  originMs: number;
  /** It ends with a sample at the handover. */
  history: Sample[];
  handover: Handover;
}

/** Only reads. Whatever it opens is added to `opened` at once, for the caller to close. */
export async function connect(
  source: ScenarioSource,
  { services, tick }: LiveScenario,
  index: number,
  opened: { close?(): void }[],
): Promise<Connection> {
  const service = services[index];
  const blame = (key: string) => (cause: unknown) => {
    if (!(cause instanceof CloudError)) throw cause;
    throw cause.trouble === 'refused'
      ? source.error(['services', index, key], cause.message)
      : new RunError(`${service.name}: ${cause.message}.`);
  };
  const provider = await openProvider(service.provider).catch(blame('provider'));
  opened.push(provider);
  const demand = await openDemand(service.demand, service.provider).catch(blame('demand'));
  opened.push(demand);
  const { replicas, ready } = await provider.read().catch(blame('provider'));
  // Demand that is missing for now is no reason not to start. A query that can never work is.
  const latest = await demand
    .latest()
    .catch((cause) => (cause.trouble === 'failed' ? undefined : blame('demand')(cause)));

  // Without its history a policy could want something quite else than before a restart, so that must load.
  const nowMs = Math.floor(Date.now() / SECOND_MS) * SECOND_MS;
  const past = await demand.history(nowMs - service.provider.history, nowMs).catch(blame('demand'));
  const originMs = past[0]?.unixMs ?? nowMs;
  const timeMs = Math.floor((nowMs - originMs) / tick) * tick;
  const handover = { timeMs, demand: latest ?? past.at(-1)?.value ?? 0, replicas, ready };
  const history = past.filter(({ unixMs }) => unixMs < originMs + timeMs);
  history.push({ unixMs: originMs + timeMs, value: handover.demand });
  return { provider, demand, originMs, history, handover };
}

/** The history, carried on past the handover so that its simulation is still under way there. */
export function warmUpSamples({ history }: Connection): Sample[] {
  const { unixMs, value } = history[history.length - 1];
  const stepMs = history.length > 2 ? history[1].unixMs - history[0].unixMs : MINUTE_MS;
  return [...history, ...[1, 2].map((steps) => ({ unixMs: unixMs + steps * stepMs, value }))];
}
