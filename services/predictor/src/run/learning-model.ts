import type { State } from '@cloudtick/kernel';
import type { History, Trained } from '../forecaster.ts';
import { coldStart } from '../models/naive.ts';
import type { Estimates, Model, Query, Serving } from '../serving/model.ts';
import { openModel } from '../serving/open.ts';
import { ruleModel } from '../serving/rule-model.ts';
import type { WatchedSeries } from './watched-series.ts';

/** Examples needed before the first training. */
const FIRST_EXAMPLES = 96;
const GROWTH = 0.5;
const LONGEST_GAP_STEPS = 16_000;
/** Drift may bring a training forward, but no nearer the last than this share of the usual gap. */
const SHORTEST_GAP_SHARE = 0.25;

export interface Learning {
  train(histories: History[]): Promise<Trained>;
  /** Steps between trainings. By default the gap grows with the history. */
  gapSteps?: number;
  drift: number;
}

/** The model of one or more series over a run: simple rules at first, then trained, and trained again. */
export class LearningModel implements Model {
  readonly record;
  private open?: Model;

  constructor(
    state: State,
    private readonly members: WatchedSeries[],
    private readonly learning: Learning,
    private readonly serving: Serving,
  ) {
    this.record = state.keep('record', () => ({
      trained: undefined as Trained | undefined,
      trainedAtSteps: 0,
      trainings: 0,
      onDrift: 0,
    }));
  }

  async predict(queries: Query[]): Promise<Estimates> {
    const { record, members, serving } = this;
    const steps = members.reduce((most, member) => Math.max(most, member.steps), 0);
    const reason = this.reasonToTrain(steps);
    if (reason) {
      const histories = members.map((member) => member.query().history).filter(({ values }) => values.length > 0);
      record.trained = await this.learning.train(histories);
      record.trainedAtSteps = steps;
      record.trainings++;
      if (reason === 'drift') record.onDrift++;
      await this.close();
    }
    this.open ??= record.trained
      ? await openModel(record.trained, serving)
      : ruleModel('cold start', { forecast: (history) => coldStart(history, serving.steps.length) }, serving.steps);
    return this.open.predict(queries);
  }

  async close(): Promise<void> {
    await this.open?.close();
    this.open = undefined;
  }

  private reasonToTrain(steps: number): 'schedule' | 'drift' | undefined {
    const { trained, trainedAtSteps } = this.record;
    const { drift, gapSteps = Math.min(LONGEST_GAP_STEPS, GROWTH * trainedAtSteps) } = this.learning;
    if (!trained) return steps >= FIRST_EXAMPLES + this.serving.steps.length ? 'schedule' : undefined;
    const since = steps - trainedAtSteps;
    if (since >= gapSteps) return 'schedule';
    if (since < SHORTEST_GAP_SHARE * Math.min(gapSteps, GROWTH * trainedAtSteps)) return undefined;
    const drifting = this.members.filter(({ monitor }) => monitor.drift > drift);
    return 4 * drifting.length >= this.members.length ? 'drift' : undefined;
  }
}
