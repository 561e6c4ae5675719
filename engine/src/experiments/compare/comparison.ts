import { FORMAT_VERSION, type Provenance, type Summary } from '@cloudtick/results';
import { type Estimate, estimate } from '../estimate.ts';
import type { Contender } from './contenders.ts';
import { FIGURES, type Figure, type FigureKey } from './figures.ts';

export interface Measured extends Estimate {
  /** By seed. */
  values: number[];
  /** This policy less the baseline, paired by seed. Null for the baseline itself. */
  difference: Estimate | null;
}

export interface ComparedPolicy {
  name: string;
  /** Whether it sees the future, and so is a lower bound on cost and not a choice. */
  isBound: boolean;
  /** By seed. */
  digests: string[];
  /** Those that every run has. */
  figures: Partial<Record<FigureKey, Measured>>;
}

/** What `compare --json` prints. */
export interface Comparison extends Provenance {
  formatVersion: number;
  compared: 'schedulers' | 'scalers';
  seeds: number[];
  /** Whether the seed made any difference. If not, every interval is null. */
  isRandom: boolean;
  /** The first policy. */
  baseline: string;
  /** With `load`: the offered load that whole machines came to, under the first seed. */
  load: number | null;
  policies: ComparedPolicy[];
}

/** `runs` is by policy, and then by seed. */
export function comparisonOf(
  contenders: Contender[],
  runs: Summary[][],
  facts: Pick<Comparison, 'compared' | 'seeds' | 'load'>,
): Comparison {
  const bounds = runs[contenders.findIndex(({ isBound }) => isBound)];
  const columns = (Object.entries(FIGURES) as [FigureKey, Figure][])
    .map(([key, figure]) => ({ key, values: runs.map((own) => own.map((run, at) => figure.of(run, bounds?.[at]))) }))
    .filter((column): column is { key: FigureKey; values: number[][] } => !column.values.flat().includes(null));
  const digests = runs.map((own) => own.map(({ digest }) => digest));
  const isRandom = [...digests, ...columns.flatMap(({ values }) => values)].some(
    (own) => new Set<unknown>(own).size > 1,
  );
  const estimated = (values: number[]) => estimate(isRandom ? values : values.slice(0, 1));
  const measured = (values: number[][], policy: number): Measured => ({
    ...estimated(values[policy]),
    values: values[policy],
    difference: policy === 0 ? null : estimated(values[policy].map((value, seed) => value - values[0][seed])),
  });
  const [[{ name, productVersion }]] = runs;
  const firsts = runs.map(([first]) => first);
  return {
    formatVersion: FORMAT_VERSION,
    name,
    ...facts,
    isRandom,
    baseline: contenders[0].name,
    policies: contenders.map(({ name, isBound }, policy) => ({
      name,
      isBound,
      digests: digests[policy],
      figures: Object.fromEntries(columns.map(({ key, values }) => [key, measured(values, policy)])),
    })),
    productVersion,
    inputs: [...new Map(firsts.flatMap(({ inputs }) => inputs.map((input) => [input.path, input]))).values()],
    assumptions: [...new Set(firsts.flatMap(({ assumptions }) => assumptions))],
  };
}
