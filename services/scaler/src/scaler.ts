import { NEVER } from '@cloudtick/kernel';
import {
  type Actor,
  type ActorContext,
  type Body,
  type Plan,
  type ScalingDecision,
  type Send,
  unexpected,
} from '@cloudtick/protocol';
import { policyNamed } from '@cloudtick/scenario';
import { ControlLoop } from './control-loop.ts';
import type { ScalerDefinition } from './policy.ts';

/** Gives each target's policy its turn when that is due. */
export class Scaler implements Actor {
  private readonly loops: ControlLoop[];
  private readonly toCoordinator: Send;

  constructor(context: ActorContext, registry: { scalers: readonly ScalerDefinition[] }) {
    const { spec, channelTo } = context;
    this.loops = spec.targets.map(
      ({ scaler }, index) => new ControlLoop(context, index, policyNamed(registry.scalers, scaler.policy)),
    );
    this.toCoordinator = channelTo('coordinator');
  }

  receive(body: Body): void {
    if (body.$case === 'plan') this.plan(body.value);
    else if (body.$case === 'finish') this.toCoordinator({ $case: 'report', value: { tracks: [] } });
    else unexpected(body, 'scaler');
  }

  private plan({ nowMs, observations, forecasts }: Plan): void {
    const decisions: ScalingDecision[] = [];
    let wakeMs = NEVER;
    for (const forecast of forecasts) this.loops[forecast.target].takeForecast(forecast);
    for (const observation of observations) {
      const { targets } = observation;
      for (let row = 0; row < targets.count; row++) {
        const loop = this.loops[targets.target[row]];
        const decision = loop.wakeMs <= nowMs ? loop.wake(nowMs, observation, row) : undefined;
        if (decision) decisions.push(decision);
        wakeMs = Math.min(wakeMs, loop.wakeMs);
      }
    }
    this.toCoordinator({ $case: 'planned', value: { decisions, wakeMs } });
  }
}
