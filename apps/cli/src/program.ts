import { PRODUCT_VERSION } from '@cloudtick/engine/version';
import { RunError } from '@cloudtick/kernel';
import { Command } from 'commander';
import { commands } from './commands.ts';
import { reportFailure } from './failure.ts';

const program = new Command('cloudtick')
  .description('What will this scaling or scheduling policy cost, and when will it fail?')
  .version(PRODUCT_VERSION)
  .exitOverride();
for (const addCommand of commands) addCommand(program);

function fail(cause: unknown): void {
  process.exitCode = reportFailure(cause);
}

// Node exits with status 0 once nothing is left to wait for, even if the work is not done.
const failUnfinished = () => fail(new RunError('The command was waiting for something that can no longer happen.'));
process.once('beforeExit', failUnfinished);
program
  .parseAsync()
  .catch(fail)
  .finally(() => process.off('beforeExit', failUnfinished));
