import { InputError } from '@cloudtick/kernel';
import { parseSetting, type ScenarioSource } from '@cloudtick/scenario';
import { withFixedWindows } from '../experiments/queries.ts';

const MOST_RUNS = 100_000;
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
const EXAMPLE = 'For example: --vary services.0.scaler.risk=0.01,0.05';

/** One scenario key, and the values to try for it. */
export interface Axis {
  key: string;
  values: unknown[];
}

/** From `key=v1,v2`. The values are a YAML list without its brackets, so one may be `{policy: hpa, target: 0.5}`. */
export function parseAxis(text: string): Axis {
  const [, key, list] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  const values = key && parseSetting(`[${list}]`, `--vary ${key}`);
  if (Array.isArray(values)) return { key, values };
  throw new InputError(`--vary ${text}`, 'expected key=value,value', EXAMPLE);
}

/** Every combination of the axes' values, each under every seed. Runs are numbered with the seed changing fastest. */
export class Grid {
  readonly points: number;
  readonly runs: number;

  constructor(
    readonly source: ScenarioSource,
    readonly axes: readonly Axis[],
    readonly seeds: number,
    /** The Unix time at which Prometheus queries end, unless they name their end. */
    readonly startMs: number,
  ) {
    for (const [at, { key, values }] of axes.entries()) {
      const refuse = (problem: string, mend?: string) => new InputError(`--vary ${key}`, problem, mend);
      const replacing = axes.slice(at + 1).find((later) => `${key}.`.startsWith(`${later.key}.`));
      if (replacing)
        throw refuse(
          `would be replaced by the later --vary ${replacing.key}`,
          'Give each key once, the outer one first.',
        );
      if (values.length === 0) throw refuse('has no values', EXAMPLE);
      if (new Set(values.map((value) => JSON.stringify(value))).size < values.length) throw refuse('has a value twice');
      if (key === 'seed' && seeds > 1) throw refuse('cannot go with --seeds', 'Use one or the other.');
    }
    this.points = axes.reduce((product, { values }) => product * values.length, 1);
    this.runs = this.points * seeds;
    if (this.runs > MOST_RUNS)
      throw new InputError('--vary', `${this.runs} runs are past the limit of ${MOST_RUNS} for a sweep`);
  }

  /** Which of its values each axis has at a point. */
  positionsAt(point: number): number[] {
    let stride = this.points;
    return this.axes.map(({ values }) => {
      stride /= values.length;
      return Math.floor(point / stride) % values.length;
    });
  }

  pointAt(positions: number[]): number {
    return this.axes.reduce((point, { values }, axis) => point * values.length + positions[axis], 0);
  }

  /** Up to `most` of the points that have one value of an axis, spread over the other axes' values. */
  pointsWith(axis: number, position: number, most: number): number[] {
    const { length } = this.axes[axis].values;
    const stride = this.axes.slice(axis + 1).reduce((product, { values }) => product * values.length, 1);
    const all = this.points / length;
    return Array.from({ length: Math.min(all, most) }, (_, at) => {
      // Even steps could fall in time with another axis, and never vary it.
      const rest = all <= most ? at : Math.floor(((at * GOLDEN_RATIO) % 1) * all);
      return (Math.floor(rest / stride) * length + position) * stride + (rest % stride);
    });
  }

  /** The value of each key at a point. */
  settingsAt(point: number): Record<string, unknown> {
    const positions = this.positionsAt(point);
    return Object.fromEntries(this.axes.map(({ key, values }, axis) => [key, values[positions[axis]]]));
  }

  /** Seeds count up from the scenario's own. */
  seedOf(run: number): number {
    const { seed = 1 } = { ...Object(this.source.data), ...this.settingsAt(Math.floor(run / this.seeds)) };
    return run % this.seeds === 0 ? seed : seed + (run % this.seeds);
  }

  sourceOf(run: number): ScenarioSource {
    const source = this.sourceAt(Math.floor(run / this.seeds));
    return run % this.seeds === 0 ? source : source.with('seed', this.seedOf(run), '--seeds');
  }

  sourceAt(point: number): ScenarioSource {
    const varied = Object.entries(this.settingsAt(point)).reduce(
      (source, [key, value]) => source.with(key, value, `--vary ${key}`),
      this.source,
    );
    return withFixedWindows(varied, this.startMs);
  }
}
