import type { State } from '@cloudtick/kernel';
import type { Forecast, Series } from '@cloudtick/protocol';
import type { NodeView } from '@cloudtick/protocol/pools';
import type { Policy, Service, Target } from '@cloudtick/scenario';
import type * as z from 'zod';

/**
 * What a policy sees of its target. Rates are means over one period, in the target's unit. All but
 * `nowMs`, `ready` and `replicas` are as they were one metric delay ago.
 */
export interface Metrics {
  nowMs: number;
  demand: number;
  /** Demand capped at ready capacity. */
  usage: number;
  /** The part of demand that arrived during overload. */
  overloaded: number;
  /** The mean number of ready replicas. */
  meanReady: number;
  /** At this instant. */
  ready: number;
  /** Ready, starting or waiting for room. */
  replicas: number;
  backlog: number;
  /** The mean, or NaN without a service time. */
  latencyMs: number;
  /** The service's named series, in the scenario's order. */
  named: readonly number[];
  /** The latest, for a policy that has a `horizonMs`. */
  forecast: Forecast | undefined;
  /** At this instant, the nodes of the target's datacenter, where a pool's policy needs them. */
  nodes?: NodeView;
}

export interface Decision {
  /** The scaler keeps this within the target's bounds. */
  replicas: number;
  /** A fixed phrase. A decision that changes nothing is logged only when its reason is news. */
  reason: string;
  /** The figures behind it. */
  inputs?: Record<string, number>;
  /** The VMs to remove first, where a pool shrinks. */
  vms?: number[];
}

export interface ScalingPolicy {
  /** Its own control period, if it has one; otherwise the scenario's `tick`. Infinite for never. */
  periodMs?: number;
  decide(metrics: Metrics): Decision;
}

export interface ScalingContext {
  target: Target;
  /** Its number among the targets. */
  index: number;
  /** Absent where the target is a pool. */
  service?: Service;
  /** How old the metrics are. */
  delayMs: number;
  /** Whether demand shows only up to ready capacity, as CPU use does. */
  saturates: boolean;
  /** All of the demand, for a definition that `seesFuture`. */
  future?: Series;
  /** The scenario's `tick`. */
  tickMs: number;
  /** Where to keep whatever must outlive a restart. */
  state: State;
}

export interface Watch {
  metric: string;
  /** Whether it is read as a share of what a replica holds. */
  asUtilisation?: boolean;
}

export interface ScalerDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  /** How far ahead it needs forecasts. Without this it gets none. */
  horizonMs?(params: z.output<Params>, timing: { startupMs: number; tickMs: number }): number;
  /** The metrics that it reads by name, so that a wrong one is refused before the run. */
  watches?(params: z.output<Params>): Watch[];
  /** Marks a bound to measure others against, which no real system could run. */
  seesFuture?: boolean;
  create(params: z.output<Params>, context: ScalingContext): ScalingPolicy;
}

export function defineScaler<Params extends z.ZodObject>(
  definition: ScalerDefinition<Params>,
): ScalerDefinition<Params> {
  return definition;
}
