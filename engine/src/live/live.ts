import { join } from 'node:path';
import { NEVER } from '@cloudtick/kernel';
import type { Reading } from '@cloudtick/protocol/provider';
import {
  checkFolder,
  FORMAT_VERSION,
  type Page,
  REPORT_FILE,
  renderHtml,
  SUMMARY_FILE,
  writeFolder,
} from '@cloudtick/results';
import { type ScenarioSource, stemOf } from '@cloudtick/scenario';
import type { Listening } from '@cloudtick/telemetry/probes';
import { builtIns, type Catalog } from '../catalog.ts';
import { PRODUCT_VERSION } from '../version.ts';
import { AUDIT_FILE, type AuditEntry, auditLog, type Happening } from './audit.ts';
import { checkLive } from './checks.ts';
import { type Connection, connect } from './connection.ts';
import { ordinaryScenarios } from './scenarios.ts';
import { runService } from './service.ts';
import type { LiveServiceSummary, Tally } from './tally.ts';

export interface LiveOptions {
  /** The folder for the audit log, the recordings and the report. */
  out: string;
  /** Without this, nothing is written to the cloud. */
  apply?: boolean;
  nats?: string;
  catalog?: Catalog;
  /** Ends the run in good order, and leaves every target at its size. */
  signal?: AbortSignal;
  /** Where to serve metrics and health probes, if anywhere. */
  probes?: Listening & { port: number; onListening(port: number): void };
  onEntry?(entry: AuditEntry): void;
  onReading?(service: string, reading: Reading): void;
}

export interface LiveSummary {
  formatVersion: number;
  productVersion: string;
  name: string;
  apply: boolean;
  services: LiveServiceSummary[];
  assumptions: string[];
}

export interface LiveResult {
  summary: LiveSummary;
  page: Page;
}

/** Runs each service's scaler against its real target. Services have a loop each, so a slow cloud holds up no other. */
export async function runLive(source: ScenarioSource, options: LiveOptions): Promise<LiveResult> {
  const { out, apply = false, catalog = builtIns, nats, signal, probes, onEntry, onReading } = options;
  const live = checkLive(source, catalog, apply);
  await checkFolder(out, [SUMMARY_FILE, REPORT_FILE, AUDIT_FILE, ...live.services.map(({ name }) => name)]);
  const writeEntry = auditLog(out);
  const opened: { close?(): void }[] = [];
  try {
    const names = live.services.map(({ name }) => name);
    const metrics = probes && (await (await import('./metrics.ts')).serveMetrics(names, probes));
    if (metrics) opened.push(metrics);
    const connections: Connection[] = [];
    for (const index of live.services.keys()) connections.push(await connect(source, live, index, opened));
    const { scenarios, assumptions } = await ordinaryScenarios(source, live, connections, catalog);

    const tallies = await allOrNone(
      signal,
      live.services.map(
        ({ name, provider }, index) =>
          (stop: AbortSignal) =>
            runService({
              folder: join(out, name),
              scenario: scenarios[index],
              assumptions: assumptions
                .filter((fact) => fact.startsWith(`${name}: `))
                .map((fact) => fact.slice(name.length + 2)),
              block: provider,
              connection: connections[index],
              catalog,
              apply,
              durationMs: live.duration ?? NEVER,
              nats,
              signal: stop,
              audit(happening: Happening) {
                const entry = { time: new Date().toISOString(), service: name, ...happening };
                writeEntry(entry);
                metrics?.addEntry(entry);
                onEntry?.(entry);
              },
              onReading(reading) {
                metrics?.addReading(name, reading);
                onReading?.(name, reading);
              },
            }),
      ),
    );

    const name = stemOf(source.name);
    const services = tallies.map((tally) => tally.summary());
    const summary = {
      formatVersion: FORMAT_VERSION,
      productVersion: PRODUCT_VERSION,
      name,
      apply,
      services,
      assumptions,
    };
    const page = {
      title: name,
      subtitle: apply ? 'live' : 'live, reporting only',
      sections: [
        ...tallies.map((tally) => tally.section()),
        ...(assumptions.length > 0 ? [{ title: 'Assumed', notes: assumptions }] : []),
      ],
    };
    return { summary, page };
  } finally {
    for (const each of opened) each.close?.();
  }
}

export async function writeLiveReport(out: string, { summary, page }: LiveResult): Promise<void> {
  await writeFolder(out, {
    [SUMMARY_FILE]: `${JSON.stringify(summary, null, 2)}\n`,
    [REPORT_FILE]: await renderHtml(page),
  });
}

/** If one service fails the rest are stopped in good order, so that a supervisor sees the failure and starts all again. */
async function allOrNone(
  signal: AbortSignal | undefined,
  services: ((stop: AbortSignal) => Promise<Tally>)[],
): Promise<Tally[]> {
  const failure = new AbortController();
  const running = services.map((service) => service(AbortSignal.any([failure.signal, ...(signal ? [signal] : [])])));
  await Promise.all(running.map((each) => each.catch(() => failure.abort())));
  return Promise.all(running);
}
