import { InputError } from '@cloudtick/kernel';
import { parseSetting, type ScenarioSource } from '@cloudtick/scenario';

const MOST_RUNS = 100_000;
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

  /** The value of each key at a point. */
  settingsAt(point: number): Record<string, unknown> {
    let stride = this.points;
    const entries = this.axes.map(({ key, values }) => {
      stride /= values.length;
      return [key, values[Math.floor(point / stride) % values.length]];
    });
    return Object.fromEntries(entries);
  }

  /** Seeds count up from the scenario's own. */
  seedOf(run: number): number {
    const { seed = 1 } = { ...Object(this.source.data), ...this.settingsAt(Math.floor(run / this.seeds)) };
    return run % this.seeds === 0 ? seed : seed + (run % this.seeds);
  }

  sourceOf(run: number): ScenarioSource {
    const source = this.sourceWith(this.settingsAt(Math.floor(run / this.seeds)));
    return run % this.seeds === 0 ? source : source.with('seed', this.seedOf(run), '--seeds');
  }

  /** A few points among which every value appears: enough to find a misspelt one, and every file that the sweep reads. */
  sample(): ScenarioSource[] {
    const length = Math.max(1, ...this.axes.map(({ values }) => values.length));
    return Array.from({ length }, (_, at) =>
      this.sourceWith(Object.fromEntries(this.axes.map(({ key, values }) => [key, values[at % values.length]]))),
    );
  }

  private sourceWith(settings: Record<string, unknown>): ScenarioSource {
    return Object.entries(settings).reduce(
      (source, [key, value]) => source.with(key, value, `--vary ${key}`),
      this.source,
    );
  }
}
