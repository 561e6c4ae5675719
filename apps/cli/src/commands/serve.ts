import type { ServeOptions } from '@cloudtick/engine/cluster';
import { SERVICES } from '@cloudtick/protocol';
import { Argument, type Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { logLevelOption } from '../options.ts';

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('run one service, for any run on a NATS server')
    .addArgument(new Argument('<service>').choices(SERVICES))
    .requiredOption('--nats <url>', 'the NATS server')
    .addOption(logLevelOption('info'))
    .action(async (service: ServeOptions['service'], flags: Omit<ServeOptions, 'service'>) => {
      const { serve } = await import('@cloudtick/engine/cluster');
      await serve({ service, ...flags }, interruption());
    });
}
