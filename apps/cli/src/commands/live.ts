import { join, parse } from 'node:path';
import { createLogger, type LogLevel } from '@cloudtick/telemetry';
import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { logLevelOption, port, repeatable } from '../options.ts';

interface LiveFlags {
  apply?: boolean;
  out?: string;
  nats?: string;
  set?: string[];
  plugin?: string[];
  metricsPort?: number;
  host: string;
  json?: boolean;
  logLevel?: LogLevel;
}

export function addLive(program: Command): void {
  program
    .command('live')
    .description('run the scaler against a real cloud; it only reports unless --apply is given')
    .argument('<scenario>', 'a scenario whose services have a provider')
    .option('--apply', 'really scale; needs replicas.min and replicas.max')
    .option('--out <folder>', 'where to put the audit log and the recording (default: a new folder under runs/)')
    .option('--nats <url>', "forecast and decide on this NATS server's services")
    .option('--set <key=value>', 'override one value, as in duration=1h', repeatable)
    .option('--plugin <file>', 'add your own scaler or forecaster', repeatable)
    .option('--metrics-port <n>', 'serve /metrics, /healthz and /readyz; 0 picks a free port', port)
    .option('--host <address>', 'where to listen; any but loopback needs CLOUDTICK_TOKEN', '127.0.0.1')
    .option('--json', 'print the summary as JSON at the end')
    .addOption(logLevelOption())
    .action(live);
}

async function live(file: string, flags: LiveFlags): Promise<void> {
  const { ScenarioSource } = await import('@cloudtick/scenario');
  const { loadCatalog } = await import('@cloudtick/engine/plugins');
  const { describeEntry, runLive, writeLiveReport } = await import('@cloudtick/engine/live');
  const { freshFolder, REPORT_FILE, renderText } = await import('@cloudtick/results');
  const source = (await ScenarioSource.read(file)).withSettings(flags.set ?? []);
  const out = flags.out ?? freshFolder(parse(file).name);
  const logger = flags.logLevel && (await createLogger('live', flags.logLevel));
  const say = console[flags.json ? 'error' : 'log'];
  const lastWords = new Map<string, string>();
  const { summary, page } = await runLive(source, {
    out,
    apply: flags.apply,
    nats: flags.nats,
    catalog: await loadCatalog(flags.plugin),
    signal: interruption(),
    probes:
      flags.metricsPort === undefined
        ? undefined
        : {
            port: flags.metricsPort,
            host: flags.host,
            token: process.env.CLOUDTICK_TOKEN,
            onListening: (metricsPort) =>
              logger ? logger.info({ metricsPort }, 'listening') : say(`Metrics on port ${metricsPort}`),
          },
    onEntry(entry) {
      const { time, service, event } = entry;
      const words = describeEntry(entry);
      if (logger) logger[event === 'trouble' || event === 'failed' ? 'warn' : 'info']({ audit: entry }, words);
      // A wish that stands is in the audit log at every tick, and on the screen once.
      else if (event !== 'attempted' && lastWords.get(service) !== words) say(`${time.slice(0, 19)}Z ${words}`);
      lastWords.set(service, words);
    },
  });
  await writeLiveReport(out, { summary, page });
  console.log(flags.json ? JSON.stringify(summary, null, 2) : `\n${renderText(page)}`);
  say(`Report: ${join(out, REPORT_FILE)}`);
}
