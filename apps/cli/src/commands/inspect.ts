import type { Command } from 'commander';
import { type ReadingFlags, readingFrom, withReading } from '../options.ts';

export function addInspect(program: Command): void {
  const command = program
    .command('inspect')
    .description('show what a file of jobs or a series holds, and how it is read')
    .argument('<file>', 'a file of jobs or a series')
    .option('--json', 'print the totals as JSON');
  withReading(command).action(inspect);
}

async function inspect(file: string, flags: ReadingFlags & { json?: boolean }): Promise<void> {
  const { inspectFile } = await import('@cloudtick/engine/inspect');
  const { renderText } = await import('@cloudtick/results');
  const { summary, page } = await inspectFile(file, await readingFrom(flags));
  console.log(flags.json ? JSON.stringify(summary, null, 2) : renderText(page));
}
