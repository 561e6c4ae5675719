import { RunError } from '@cloudtick/kernel';
import type { Command } from 'commander';
import { repeatable } from '../options.ts';

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description("check that a live run's observations give the same decisions again")
    .argument('<folder>', 'the folder of a live run, or of one of its services')
    .option('--plugin <file>', 'a plug-in that the live run used', repeatable)
    .option('--json', 'print the decisions as JSON')
    .action(async (folder: string, flags: { plugin?: string[]; json?: boolean }) => {
      const { loadCatalog } = await import('@cloudtick/engine/plugins');
      const { replayLive } = await import('@cloudtick/engine/live');
      const { renderText } = await import('@cloudtick/results');
      const { summary, page } = await replayLive(folder, await loadCatalog(flags.plugin));
      console.log(flags.json ? JSON.stringify(summary, null, 2) : renderText(page));
      if (!summary.same)
        throw new RunError('The replay decided differently. Are the version and the plug-ins the same?');
    });
}
