import { appendFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Handover, Sample } from '@cloudtick/datacenter/providers';
import { InputError } from '@cloudtick/kernel';
import type { ScalingDecision } from '@cloudtick/protocol';
import type { Reading } from '@cloudtick/protocol/provider';
import { FORMAT_VERSION, writeFolder } from '@cloudtick/results';
import { asInputError, formatDuration, LIMITS, type ScenarioInput } from '@cloudtick/scenario';
import { stringify } from 'yaml';
import * as z from 'zod';
import { PRODUCT_VERSION } from '../version.ts';
import { type Connection, warmUpSamples } from './connection.ts';

/** The files of one service's recording. */
export const RECORDING = {
  /** An ordinary scenario, whose series is `demand`. */
  scenario: 'scenario.yaml',
  demand: 'demand.csv',
  history: 'history.csv',
  /** A head, then a Reading for each tick. */
  readings: 'observations.jsonl',
  decisions: 'decisions.jsonl',
};

const count = z.int().min(0).max(LIMITS.replicas);
const reading = z.object({ timeMs: z.int().min(0), demand: z.number().min(0), replicas: count, ready: count });
const head = z.object({ formatVersion: z.literal(FORMAT_VERSION), productVersion: z.string(), handover: reading });
const partialReading = reading.partial({ demand: true, replicas: true, ready: true });

export function seriesText(samples: Sample[]): string {
  return `timestamp,demand\n${samples.map(seriesRow).join('')}`;
}

function seriesRow({ unixMs, value }: Sample): string {
  return `${new Date(unixMs).toISOString()},${value}\n`;
}

/** Each line is written before the run goes on, so a killed run loses nothing. */
export function appendLine(file: string, entry: object): void {
  appendFileSync(file, `${JSON.stringify(entry)}\n`);
}

export async function startRecording(folder: string, scenario: ScenarioInput, connection: Connection) {
  const { originMs, history, handover } = connection;
  await writeFolder(folder, {
    [RECORDING.scenario]: stringify({ ...scenario, measureFrom: formatDuration(handover.timeMs) }),
    [RECORDING.demand]: seriesText(history),
    [RECORDING.history]: seriesText(warmUpSamples(connection)),
    [RECORDING.readings]: `${JSON.stringify({ formatVersion: FORMAT_VERSION, productVersion: PRODUCT_VERSION, handover })}\n`,
    [RECORDING.decisions]: '',
  });
  return {
    addReading(seen: Reading): void {
      appendLine(join(folder, RECORDING.readings), seen);
      if (seen.demand === undefined) return;
      appendFileSync(join(folder, RECORDING.demand), seriesRow({ unixMs: originMs + seen.timeMs, value: seen.demand }));
    },
    addDecision: (decision: ScalingDecision) => appendLine(join(folder, RECORDING.decisions), decision),
  };
}

export interface Recording {
  productVersion: string;
  handover: Handover;
  readings: Reading[];
  decisions: ScalingDecision[];
}

export async function readRecording(folder: string): Promise<Recording> {
  const file = join(folder, RECORDING.readings);
  const checked = <Schema extends z.ZodType>(schema: Schema, entry: unknown, line: number): z.output<Schema> => {
    const { data, error } = schema.safeParse(entry);
    if (error) throw new InputError(`${file}:${line}`, `${error.issues[0].path.join('.')}: ${error.issues[0].message}`);
    return data;
  };
  const [first, ...rest] = await readLines(file);
  return {
    ...checked(head, first, 1),
    readings: rest.map((entry, at) => checked(partialReading, entry, at + 2)),
    decisions: (await readLines(join(folder, RECORDING.decisions))) as ScalingDecision[],
  };
}

/** Only the last line may be broken: a full disk, or a run that is still going, leaves it so. */
async function readLines(file: string): Promise<unknown[]> {
  const handle = await open(file).catch(asInputError(file));
  const entries: unknown[] = [];
  let isBroken = false;
  try {
    for await (const line of handle.readLines()) {
      if (isBroken) throw new InputError(`${file}:${entries.length + 1}`, 'is not JSON');
      try {
        entries.push(JSON.parse(line));
      } catch {
        isBroken = true;
      }
    }
  } finally {
    await handle.close();
  }
  return entries;
}
