import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { interruption } from '../interrupt.ts';
import { port, positiveNumber, repeatable } from '../options.ts';

interface UiFlags {
  port: number;
  host: string;
  token?: string;
  serverName?: string[];
  workspace: string;
  allowHost?: string[];
  maxUpload: number;
  nats?: string;
  plugin?: string[];
}

export function addUi(program: Command): void {
  program
    .command('ui')
    .description('serve the web interface')
    .option('--port <number>', 'the port to listen on; 0 picks a free one', port, 4747)
    .option('--workspace <folder>', 'the only folder that the page reads and writes', '.')
    .option('--host <address>', 'the address to listen on; any but loopback needs a token', '127.0.0.1')
    .addOption(new Option('--token <text>', 'what every visitor must present').env('CLOUDTICK_TOKEN'))
    .option('--server-name <name>', 'a further name by which browsers reach this server', repeatable)
    .option('--allow-host <name[:port]>', 'a Prometheus server that scenarios may query', repeatable)
    .option('--max-upload <MB>', 'the largest file that can be uploaded', positiveNumber, 1000)
    .option('--nats <url>', 'do runs and sweeps on the services of this NATS server')
    .option('--plugin <file>', 'add your own scheduler, scaler or forecaster', repeatable)
    .action(ui);
}

async function ui({ serverName = [], allowHost = [], plugin = [], maxUpload, ...flags }: UiFlags): Promise<void> {
  const stopped = once(interruption(), 'abort');
  const { startUi } = await import('@cloudtick/web');
  const { url, close } = await startUi({
    ...flags,
    serverNames: serverName,
    hosts: allowHost,
    plugins: plugin,
    maxUploadBytes: Math.round(maxUpload * 1e6),
  });
  console.log(`Cloudtick is at ${url}${flags.token ? '/?token=YOUR_TOKEN' : ''} (Ctrl-C stops it)`);
  await stopped;
  await close();
}
