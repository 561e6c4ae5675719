import type { Reading } from '@cloudtick/protocol/provider';
import { processMetrics } from '@cloudtick/telemetry/metrics';
import { serveProbes } from '@cloudtick/telemetry/probes';
import { Counter, Gauge } from 'prom-client';
import { PRODUCT_VERSION } from '../version.ts';
import type { AuditEntry } from './audit.ts';
import type { LiveOptions } from './live.ts';

/** The process is ready once every service is warm, so a rolling update keeps the old one acting until then. */
export async function serveMetrics(services: string[], probes: NonNullable<LiveOptions['probes']>) {
  const warm = new Set<string>();
  const isReady = () => warm.size === services.length;
  const registry = processMetrics('live', PRODUCT_VERSION, isReady);
  const settings = (name: string, help: string, ...labels: string[]) => {
    return { name: `cloudtick_live_${name}`, help, labelNames: ['target', ...labels], registers: [registry] };
  };
  const demand = new Gauge(settings('demand', 'Demand, in requests per second or cores.'));
  const replicas = new Gauge(settings('replicas', 'Replicas, ready or not.'));
  const ready = new Gauge(settings('ready_replicas', 'Ready replicas.'));
  const wanted = new Gauge(settings('wanted_replicas', 'What the policy wants, before the safety rules.'));
  const trouble = new Gauge(settings('trouble', 'Whether something keeps it from reading or acting.', 'subject'));
  const changes = new Counter(settings('changes_total', 'Wishes for another size, by what came of them.', 'outcome'));

  const { port, close } = await serveProbes({ ...probes, isReady, metrics: () => registry.metrics() });
  probes.onListening(port);
  return {
    close,
    addReading(target: string, reading: Reading): void {
      warm.add(target);
      demand.set({ target }, reading.demand ?? Number.NaN);
      replicas.set({ target }, reading.replicas ?? Number.NaN);
      ready.set({ target }, reading.ready ?? Number.NaN);
      wanted.set({ target }, reading.replicas ?? Number.NaN);
    },
    addEntry(entry: AuditEntry): void {
      const target = entry.service;
      if ('subject' in entry) trouble.set({ target, subject: entry.subject }, Number(entry.event === 'trouble'));
      if (!('wanted' in entry) || entry.event === 'attempted') return;
      wanted.set({ target }, entry.wanted);
      changes.inc({ target, outcome: entry.event });
    },
  };
}
