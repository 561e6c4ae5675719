import { createHash } from 'node:crypto';
import { SECOND_MS } from '@cloudtick/kernel';
import { addressOf, type DatacenterReport, type Outcome, type Track } from '@cloudtick/protocol';
import type { RunSpec } from '@cloudtick/scenario';
import { FORMAT_VERSION, type RunResult, type TimelineTrack } from '../result.ts';
import { type DatacenterSummary, summariseDatacenter } from './datacenters.ts';
import { type JobsSummary, summariseJobs } from './jobs.ts';
import { type ServiceSummary, summariseService } from './services.ts';

export interface InputFile {
  path: string;
  sha256: string;
  /** Records that were left out, and records that were changed, by reason. */
  skipped?: Record<string, number>;
  mended?: Record<string, number>;
}

/** What a result depends on, besides its scenario. */
export interface Provenance {
  name: string;
  productVersion: string;
  inputs: InputFile[];
  /** What was taken for granted where the scenario is silent. */
  assumptions: string[];
}

export interface Summary extends Provenance {
  formatVersion: number;
  digest: string;
  simulatedSeconds: number;
  ticks: number;
  jobs: JobsSummary;
  services: ServiceSummary[];
  datacenters: DatacenterSummary[];
  /** Null where nothing has a price, or a power curve. */
  cost: number | null;
  energyKwh: number | null;
  /** What the schedulers, the predictor and the scaler say of themselves, by address. */
  actors: Record<string, Record<string, unknown>>;
}

export function assembleResult(
  outcome: Outcome,
  spec: RunSpec,
  scenario: RunResult['scenario'],
  provenance: Provenance,
): RunResult {
  return {
    summary: summarise(outcome, spec, provenance),
    scenario,
    timeline: Object.values(outcome.reports).flatMap(({ tracks }) => tracks.map(timelineTrack)),
    decisions: outcome.decisions.map(({ timeMs, target, ...decision }) => ({
      timeSeconds: timeMs / SECOND_MS,
      target: spec.targets[target].name,
      ...decision,
    })),
  };
}

export function datacenterReports({ reports }: Outcome, { scenario }: RunSpec): DatacenterReport[] {
  return scenario.datacenters.map((_, shard) => reports[addressOf('datacenter', shard)].datacenter as DatacenterReport);
}

function summarise(outcome: Outcome, spec: RunSpec, provenance: Provenance): Summary {
  const reports = datacenterReports(outcome, spec);
  const datacenters = reports.map((report, shard) =>
    summariseDatacenter(spec.scenario.datacenters[shard].name, report),
  );
  const services = reports
    .flatMap((report) => report.services)
    .sort((a, b) => a.target - b.target)
    .map((report) => summariseService(report, spec));
  const actors = Object.entries(outcome.reports).flatMap(([address, { summaryJson }]) =>
    summaryJson ? [[address, JSON.parse(summaryJson)]] : [],
  );
  return {
    formatVersion: FORMAT_VERSION,
    digest: createHash('sha256')
      .update(reports.map(({ digest }) => digest).join())
      .digest('hex')
      .slice(0, 16),
    simulatedSeconds: outcome.endMs / SECOND_MS,
    ticks: outcome.ticks,
    jobs: summariseJobs(reports.map(({ jobs }) => jobs)),
    services,
    datacenters,
    cost: totalOfKnown([...datacenters, ...services].map(({ cost }) => cost)),
    energyKwh: totalOfKnown(datacenters.map(({ energyKwh }) => energyKwh)),
    actors: Object.fromEntries(actors),
    ...provenance,
  };
}

function totalOfKnown(amounts: (number | null)[]): number | null {
  return amounts.reduce((total, amount) => (amount === null ? total : (total ?? 0) + amount), null);
}

function timelineTrack({ name, subject, bucketMs, count, mean, max }: Track): TimelineTrack {
  const listed = (values: Float64Array) => Array.from(values.subarray(0, count), forDisplay);
  return { name, subject, bucketMs, mean: listed(mean), max: listed(max) };
}

/** Five digits or more: enough for a chart, at a third of the file size. */
function forDisplay(value: number): number | null {
  if (!Number.isFinite(value)) return null;
  let scale = 1;
  while (value !== 0 && Math.abs(value) * scale < 10_000 && scale < 1e15) scale *= 10;
  return Math.round(value * scale) / scale;
}
