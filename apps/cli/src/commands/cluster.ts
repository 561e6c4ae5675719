import { availableParallelism, homedir } from 'node:os';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { interruption } from '../interrupt.ts';
import { port, repeatable, wholeNumber } from '../options.ts';

const MOST_DEFAULT_WORKERS = 8;

interface ClusterFlags {
  port: number;
  store?: string;
  workers: number;
  grpcPort: number;
  metricsPort: number;
  plugin?: string[];
}

export function addCluster(program: Command): void {
  program
    .command('cluster')
    .description('run NATS and every service on this machine, until Ctrl-C')
    .option('--port <n>', "NATS's port on 127.0.0.1; 0 picks a free one", port, 4222)
    .option(
      '--store <folder>',
      'where NATS keeps runs (default: under ~/.local/state/cloudtick; with --port 0, nowhere)',
    )
    .addOption(
      new Option('--workers <n>', 'how many workers do sweeps')
        .argParser(wholeNumber(0, 1024))
        .default(Math.min(availableParallelism(), MOST_DEFAULT_WORKERS), `one a core, up to ${MOST_DEFAULT_WORKERS}`),
    )
    .option('--grpc-port <n>', "the control API's port; 0 picks a free one", port, 0)
    .option('--metrics-port <n>', 'the first of the ports for metrics, one a process; 0 picks free ones', port, 0)
    .option('--plugin <file>', 'add a plug-in that runs may use', repeatable)
    .action(cluster);
}

async function cluster({ plugin: plugins = [], ...flags }: ClusterFlags): Promise<void> {
  const signal = interruption();
  const { runLocalCluster } = await import('@cloudtick/engine/cluster');
  // Only one server can have a port, so no two share a folder.
  const state = process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state');
  const store = flags.store ?? (flags.port ? join(state, 'cloudtick', `nats-${flags.port}`) : undefined);
  await runLocalCluster({
    ...flags,
    store,
    plugins,
    program: process.argv[1],
    signal,
    onLog: (line) => console.error(line),
    onReady(url, members) {
      const lines = members.flatMap(({ component, metricsPort, grpcPort }) => [
        `  ${component.padEnd(12)} http://127.0.0.1:${metricsPort}/metrics`,
        ...(grpcPort ? [`  ${'control API'.padEnd(12)} 127.0.0.1:${grpcPort}`] : []),
      ]);
      console.log(
        ['The cluster is ready. Ctrl-C stops it.', ...lines, `Try: cloudtick run scenario.yaml --nats ${url}`].join(
          '\n',
        ),
      );
    },
  });
}
