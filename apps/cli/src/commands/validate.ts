import { type Command, InvalidArgumentError } from 'commander';
import { positiveNumber, type ReadingFlags, readingFrom, withReading } from '../options.ts';

interface ValidateFlags extends ReadingFlags {
  against?: string;
  pool?: Record<string, number>;
  report?: string;
  json?: boolean;
}

export function addValidate(program: Command): void {
  withReading(program.command('validate'), 'jobs')
    .description('check an exported workload for capacity, time order and dependencies; exits with 1 on a fault')
    .argument('<file>', "what generate wrote, or a file from CloudyGUI's own generator")
    .option('--against <trace>', 'also compare its distributions with those of this trace')
    .option('--pool <sizes>', 'what the whole datacenter holds, as in cpu=512,memory=2097152,gpu=32,disk=10240', sizes)
    .option('--report <folder>', "also write a report with the paper's figures")
    .option('--json', 'print the results as JSON')
    .action(validate);
}

function sizes(text: string): Record<string, number> {
  const entries = text.split(',').map((pair) => {
    const [, name, size] = /^(cpu|memory|gpu|disk)=(.+)$/.exec(pair.trim()) ?? [];
    if (!name) throw new InvalidArgumentError('Expected sizes of cpu (cores), memory (MB), gpu or disk (GB).');
    return [name, positiveNumber(size)];
  });
  return Object.fromEntries(entries);
}

async function validate(file: string, flags: ValidateFlags): Promise<void> {
  const { traceOptionsOf } = await import('@cloudtick/engine');
  const { checkFolder, renderText } = await import('@cloudtick/results');
  const { validateFile, writeReport } = await import('@cloudtick/engine/workloads');
  const { against, pool, report, json } = flags;
  if (report) await checkFolder(report);
  const reading = traceOptionsOf(await readingFrom(flags));
  const found = await validateFile(file, { against, reading, pool, figures: report !== undefined });
  console.log(json ? JSON.stringify(found.summary, null, 2) : renderText(found.page));
  if (report) console[json ? 'error' : 'log'](`Report: ${await writeReport(report, found)}`);
  if (!found.summary.valid) process.exitCode = 1;
}
