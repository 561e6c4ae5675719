import { NEVER } from '@cloudtick/kernel';
import {
  type Actor,
  type ActorContext,
  type Analyze,
  type Body,
  type Forecast,
  type Send,
  unexpected,
} from '@cloudtick/protocol';
import { ownKeys, policyNamed, predictorBlock } from '@cloudtick/scenario';
import type { ForecasterDefinition } from './forecaster.ts';
import { WatchedSeries } from './watched-series.ts';

/** Keeps the history of each target whose scaler wants forecasts, and forecasts it once per step. */
export class Predictor implements Actor {
  private readonly watched = new Map<number, WatchedSeries>();
  private readonly toCoordinator: Send;

  constructor({ spec, state, channelTo }: ActorContext, registry: { forecasters: readonly ForecasterDefinition[] }) {
    const block = spec.scenario.predictor;
    const stepMs = block.step ?? spec.scenario.tick;
    const definition = policyNamed(registry.forecasters, block.model);
    const params = definition.params.parse(ownKeys(block, predictorBlock));
    for (const [index, { horizonMs }] of spec.targets.entries()) {
      if (horizonMs === 0) continue;
      const own = state.part(index);
      const forecaster = definition.create(params, {
        horizon: Math.ceil(horizonMs / stepMs),
        state: own.part('model'),
      });
      this.watched.set(index, new WatchedSeries(own, spec, index, stepMs, forecaster));
    }
    this.toCoordinator = channelTo('coordinator');
  }

  async receive(body: Body): Promise<void> {
    if (body.$case === 'analyze') await this.analyze(body.value);
    else if (body.$case === 'finish') {
      const tracks = [...this.watched.values()].flatMap((series) => series.tracks(body.value.endMs));
      this.toCoordinator({ $case: 'report', value: { tracks } });
    } else unexpected(body, 'predictor');
  }

  async close(): Promise<void> {
    for (const { forecaster } of this.watched.values()) await forecaster.close?.();
  }

  private async analyze({ nowMs, observations }: Analyze): Promise<void> {
    const forecasts: Forecast[] = [];
    let wakeMs = NEVER;
    for (const { targets } of observations) {
      for (let row = 0; row < targets.count; row++) {
        const series = this.watched.get(targets.target[row]);
        if (!series) continue;
        const forecast = series.wakeMs <= nowMs ? await series.observe(nowMs, targets.demandTotal[row]) : undefined;
        if (forecast) forecasts.push(forecast);
        wakeMs = Math.min(wakeMs, series.wakeMs);
      }
    }
    this.toCoordinator({ $case: 'forecasts', value: { forecasts, wakeMs } });
  }
}
