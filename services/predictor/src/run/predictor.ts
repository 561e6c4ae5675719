import { NEVER, type State } from '@cloudtick/kernel';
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
import type { History, ModelDefinition } from '../forecaster.ts';
import { resolveDevice } from '../onnx/devices.ts';
import type { Device } from '../onnx/session.ts';
import { type Model, type Serving, stepsUpTo } from '../serving/model.ts';
import { openModel } from '../serving/open.ts';
import { ruleModel } from '../serving/rule-model.ts';
import { shareOut } from '../sharing.ts';
import { LearningModel } from './learning-model.ts';
import type { ForecastErrors } from './monitor.ts';
import { trainOnce } from './training-cache.ts';
import { WatchedSeries } from './watched-series.ts';

/** The predictor's part of a run's summary. */
export interface PredictorSummary {
  model: string;
  /** Where it ran, and what the scenario asked for. */
  device: Device;
  deviceAsked: Device | 'auto';
  stepMs: number;
  trainings: number;
  trainingsOnDrift: number;
  /** `model` is the one in use at the end. */
  series: ({ name: string; model: string } & ForecastErrors)[];
}

/** Series that one model serves, in one batch. */
interface Group {
  members: WatchedSeries[];
  horizon: number;
  model: Model;
}

/** Keeps the history of each target whose scaler wants forecasts, and forecasts it once per step. */
export class Predictor implements Actor {
  private readonly watched = new Map<number, WatchedSeries>();
  private readonly definition: ModelDefinition;
  private readonly stepMs: number;
  private readonly resolved;
  private readonly toCoordinator: Send;
  private groups?: Group[];

  constructor(
    private readonly context: ActorContext,
    registry: { forecasters: readonly ModelDefinition[] },
  ) {
    const { spec, state, channelTo } = context;
    this.stepMs = spec.scenario.predictor.step ?? spec.scenario.tick;
    this.definition = policyNamed(registry.forecasters, spec.scenario.predictor.model);
    this.resolved = state.keep('resolved', () => ({ device: undefined as Device | undefined }));
    for (const [index, { horizonMs }] of spec.targets.entries()) {
      if (horizonMs > 0) this.watched.set(index, new WatchedSeries(state.part(index), spec, index, this.stepMs));
    }
    this.toCoordinator = channelTo('coordinator');
  }

  async receive(body: Body): Promise<void> {
    this.groups ??= await this.formGroups();
    if (body.$case === 'analyze') await this.analyze(body.value, this.groups);
    else if (body.$case === 'finish') {
      const tracks = [...this.watched.values()].flatMap((series) => series.tracks(body.value.endMs));
      this.toCoordinator({
        $case: 'report',
        value: { tracks, summaryJson: JSON.stringify(this.summary(this.groups)) },
      });
    } else unexpected(body, 'predictor');
  }

  async close(): Promise<void> {
    for (const { model } of this.groups ?? []) await model.close();
  }

  private async analyze({ nowMs, observations }: Analyze, groups: Group[]): Promise<void> {
    const fresh = new Set<WatchedSeries>();
    let wakeMs = NEVER;
    for (const { targets } of observations) {
      for (let row = 0; row < targets.count; row++) {
        const series = this.watched.get(targets.target[row]);
        if (!series) continue;
        if (series.wakeMs <= nowMs && series.observe(nowMs, targets.demandTotal[row])) fresh.add(series);
        wakeMs = Math.min(wakeMs, series.wakeMs);
      }
    }
    const forecasts: Forecast[] = [];
    for (const { members, horizon, model } of groups) {
      const due = members.filter((series) => fresh.has(series));
      if (due.length === 0) continue;
      const queries = due.map((series) => series.query());
      const estimates = await model.predict(queries);
      for (const [at, series] of due.entries()) forecasts.push(series.forecast(queries[at], estimates, at * horizon));
    }
    this.toCoordinator({ $case: 'forecasts', value: { forecasts, wakeMs } });
  }

  private async formGroups(): Promise<Group[]> {
    const { definition, stepMs, resolved } = this;
    const { spec, state } = this.context;
    const block = spec.scenario.predictor;
    // A run that resumes must go on with the device that it began with.
    const device = await resolveDevice(resolved.device ?? block.device, 'predictor.device');
    resolved.device = device;
    const all = [...this.watched.values()].sort((a, b) => a.horizon - b.horizon);
    const groups: Group[] = [];
    for (const members of shareOut(all, definition, block.mostModels)) {
      const { horizon } = members[members.length - 1];
      const own = state.part('models').part(groups.length);
      const model = await this.modelFor(members, own, { steps: stepsUpTo(horizon), stepMs, device });
      groups.push({ members, horizon, model });
    }
    return groups;
  }

  private modelFor(members: WatchedSeries[], state: State, serving: Serving): Model | Promise<Model> {
    const { definition } = this;
    const { spec, files } = this.context;
    const { predictor: block, seed } = spec.scenario;
    const { steps, stepMs } = serving;
    const params = definition.params.parse(ownKeys(block, predictorBlock));
    if ('create' in definition) {
      return ruleModel(block.model, definition.create(params, { horizon: steps.length, state }), steps);
    }
    const training = { steps, seed, files };
    if (definition.pretrained) {
      // A file comes with the run's setup, so it is kept out of the state and of every checkpoint.
      return definition.train(params, { ...training, histories: [] }).then((trained) => openModel(trained, serving));
    }
    const train = (histories: History[]) => trainOnce(definition, params, { ...training, histories });
    const gapSteps = block.retrain && block.retrain / stepMs;
    return new LearningModel(state, members, { train, gapSteps, drift: block.drift }, serving);
  }

  private summary(groups: Group[]): PredictorSummary {
    const block = this.context.spec.scenario.predictor;
    const records = groups.map(({ model }) => (model instanceof LearningModel ? model.record : undefined));
    const inUse = (group: number) => (records[group] ? (records[group].trained?.model ?? 'cold start') : block.model);
    return {
      model: block.model,
      device: this.resolved.device as Device,
      deviceAsked: block.device,
      stepMs: this.stepMs,
      trainings: records.reduce((sum, record) => sum + (record?.trainings ?? 0), 0),
      trainingsOnDrift: records.reduce((sum, record) => sum + (record?.onDrift ?? 0), 0),
      series: groups
        .flatMap(({ members }, group) => members.map((series) => ({ series, model: inUse(group) })))
        .sort((a, b) => a.series.index - b.series.index)
        .map(({ series, model }) => ({ name: series.target.name, model, ...series.monitor.errors() })),
    };
  }
}
