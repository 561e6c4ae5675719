import type { State } from '@cloudtick/kernel';
import type { Forecast } from '@cloudtick/protocol';
import type { Policy, Target } from '@cloudtick/scenario';
import type * as z from 'zod';

/** What a policy sees of its target. Rates are means since its last turn, in the target's unit. */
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
  /** The latest, for a policy that has a `horizonMs`. */
  forecast: Forecast | undefined;
}

export interface Decision {
  /** The scaler keeps this within the target's bounds. */
  replicas: number;
  /** A fixed phrase. A decision that changes nothing is logged when its reason differs from the last. */
  reason: string;
  /** The figures behind it. */
  inputs?: Record<string, number>;
}

export interface ScalingPolicy {
  /** Its own control period, if it has one; otherwise the scenario's `tick`. Infinite for never. */
  periodMs?: number;
  decide(metrics: Metrics): Decision;
}

export interface ScalingContext {
  target: Target;
  /** The scenario's `tick`. */
  tickMs: number;
  /** Where to keep whatever must outlive a restart. */
  state: State;
}

export interface ScalerDefinition<Params extends z.ZodObject = z.ZodObject> extends Policy<Params> {
  /** How far ahead it needs forecasts. Without this it gets none. */
  horizonMs?(params: z.output<Params>, timing: { startupMs: number; tickMs: number }): number;
  create(params: z.output<Params>, context: ScalingContext): ScalingPolicy;
}

export function defineScaler<Params extends z.ZodObject>(
  definition: ScalerDefinition<Params>,
): ScalerDefinition<Params> {
  return definition;
}
