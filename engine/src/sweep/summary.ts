import { FORMAT_VERSION, type Provenance } from '@cloudtick/results';
import { writeTable } from '@cloudtick/workload';
import { type Estimate, estimate } from '../experiments/estimate.ts';
import type { Axis, Grid } from './grid.ts';
import type { Figures, Row } from './row.ts';

export interface SweepRun {
  settings: Record<string, unknown>;
  seed: number;
  /** A run has a digest and figures, or else an error. */
  digest?: string;
  figures?: Figures;
  error?: string;
}

export interface SweepPoint {
  settings: Record<string, unknown>;
  /** How many of its runs finished. */
  runs: number;
  figures: Record<string, Estimate>;
}

export interface SweepSummary extends Provenance {
  formatVersion: number;
  kind: 'sweep';
  vary: readonly Axis[];
  seeds: number;
  failed: number;
  points: SweepPoint[];
  runs: SweepRun[];
}

export function summariseSweep(grid: Grid, rows: Map<number, Row>, provenance: Provenance): SweepSummary {
  const { axes: vary, seeds } = grid;
  const runs = Array.from({ length: grid.runs }, (_, index): SweepRun => {
    const { run, ...outcome } = rows.get(index) as Row;
    return { settings: grid.settingsAt(Math.floor(run / seeds)), seed: grid.seedOf(run), ...outcome };
  });
  const points = Array.from({ length: grid.points }, (_, point) =>
    pointOf(runs.slice(point * seeds, (point + 1) * seeds)),
  );
  const failed = runs.filter(({ error }) => error !== undefined).length;
  return { formatVersion: FORMAT_VERSION, kind: 'sweep', ...provenance, vary, seeds, failed, points, runs };
}

function pointOf(runs: SweepRun[]): SweepPoint {
  const figures = figureNames(runs).flatMap((name) => {
    const values = runs.flatMap(({ figures }) => figures?.[name] ?? []);
    return values.length > 0 ? [[name, estimate(values)]] : [];
  });
  return {
    settings: runs[0].settings,
    runs: runs.filter(({ figures }) => figures).length,
    figures: Object.fromEntries(figures),
  };
}

function figureNames(runs: SweepRun[]): string[] {
  const names = new Set<string>();
  for (const { figures } of runs) for (const name in figures) names.add(name);
  return [...names];
}

export function settingText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** One row for each run: its settings, seed, figures and digest. */
export function writeSweepTable(file: string, { vary, runs }: SweepSummary): Promise<void> {
  const numbers = (of: (run: SweepRun) => unknown) => Float64Array.from(runs, (run) => Number(of(run) ?? Number.NaN));
  const settings = vary.map(({ key, values }) => [
    key,
    values.every((value) => typeof value === 'number')
      ? numbers(({ settings }) => settings[key])
      : runs.map(({ settings }) => settingText(settings[key])),
  ]);
  return writeTable(file, 'csv', runs.length, {
    ...Object.fromEntries(settings),
    seed: runs.map(({ seed }) => String(seed)),
    ...Object.fromEntries(figureNames(runs).map((name) => [name, numbers(({ figures }) => figures?.[name])])),
    digest: runs.map(({ digest = '' }) => digest),
    error: runs.map(({ error = '' }) => error.replace(/\n\s*/g, ' ')),
  });
}
