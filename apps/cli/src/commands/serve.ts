import type { ServeOptions } from '@cloudtick/engine/cluster';
import { InputError } from '@cloudtick/kernel';
import { SERVICES } from '@cloudtick/protocol';
import { Argument, type Command, Option } from 'commander';
import { durationFlag } from '../duration-flag.ts';
import { interruption } from '../interrupt.ts';
import { logLevelOption, port, repeatable } from '../options.ts';

interface ServeFlags extends Pick<ServeOptions, 'nats' | 'logLevel' | 'metricsPort' | 'grpcPort' | 'host'> {
  plugin?: string[];
  allowHost?: string[];
  grpcCert?: string;
  grpcKey?: string;
  patience: string;
  retain: string;
}

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('run one service, for any run on a NATS server')
    .addArgument(new Argument('<service>').choices([...SERVICES, 'worker']))
    .addOption(new Option('--nats <url>', 'the NATS server').env('CLOUDTICK_NATS_URL').makeOptionMandatory())
    .option('--metrics-port <n>', 'serve /metrics, /healthz and /readyz; 0 picks a free port', port)
    .option('--grpc-port <n>', "serve the coordinator's control API; 0 picks a free port", port)
    .option('--grpc-cert <file>', 'a certificate, for TLS on the control API')
    .option('--grpc-key <file>', "that certificate's key")
    .option('--host <address>', 'where to listen; any but loopback needs CLOUDTICK_TOKEN', '127.0.0.1')
    .option('--plugin <file>', 'add a plug-in that runs may use', repeatable)
    .option('--allow-host <host>', 'let submitted scenarios query this host', repeatable)
    .option('--patience <duration>', 'how long to wait for NATS at the start, and for a lost service', '1m')
    .option('--retain <duration>', 'how long results and checkpoints that nobody collects stay in NATS', '7d')
    .addOption(logLevelOption('info'))
    .action(serveOne);
}

async function serveOne(component: ServeOptions['component'], flags: ServeFlags): Promise<void> {
  const {
    plugin: plugins = [],
    allowHost: allowHosts = [],
    grpcCert: cert,
    grpcKey: key,
    patience,
    retain,
    ...rest
  } = flags;
  const signal = interruption();
  if (flags.grpcPort !== undefined && component !== 'coordinator') {
    throw new InputError('--grpc-port', 'only the coordinator has the control API');
  }
  if (!cert !== !key)
    throw new InputError(cert ? '--grpc-cert' : '--grpc-key', 'TLS needs both --grpc-cert and --grpc-key');
  const options: ServeOptions = {
    ...rest,
    component,
    plugins,
    allowHosts,
    token: process.env.CLOUDTICK_TOKEN,
    grpcTls: cert && key ? { cert, key } : undefined,
    patienceMs: await durationFlag('--patience', patience),
    retainMs: await durationFlag('--retain', retain),
  };
  const { serve } = await import('@cloudtick/engine/cluster');
  await serve(options, signal);
}
