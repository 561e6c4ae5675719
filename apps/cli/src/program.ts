import { PRODUCT_VERSION } from '@cloudtick/engine/version';
import { Command } from 'commander';
import { commands } from './commands.ts';
import { reportFailure } from './failure.ts';

const program = new Command('cloudtick')
  .description('What will this scaling or scheduling policy cost, and when will it fail?')
  .version(PRODUCT_VERSION)
  .exitOverride();
for (const addCommand of commands) addCommand(program);

program.parseAsync().catch((cause) => {
  process.exitCode = reportFailure(cause);
});
