import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Cloud } from '@cloudtick/datacenter/providers';
import { InputError } from '@cloudtick/kernel';
import type { ScalingDecision } from '@cloudtick/protocol';
import type { Reading } from '@cloudtick/protocol/provider';
import type { Page } from '@cloudtick/results';
import { asInputError } from '@cloudtick/scenario';
import { builtIns, type Catalog } from '../catalog.ts';
import { prepareLoop, runLoop } from './loop.ts';
import { RECORDING, readRecording } from './recording.ts';

export interface ReplayedService {
  name: string;
  /** The version that made the recording. */
  productVersion: string;
  observations: number;
  decisions: ScalingDecision[];
  /** The first decision that differs from the recorded one; null if none does. */
  difference: { recorded: ScalingDecision | null; replayed: ScalingDecision | null } | null;
}

export interface ReplaySummary {
  same: boolean;
  services: ReplayedService[];
}

/** Shows a live run's observations to its policies again, at full speed, and compares their decisions. */
export async function replayLive(
  folder: string,
  catalog: Catalog = builtIns,
): Promise<{ summary: ReplaySummary; page: Page }> {
  const inside = (await readdir(folder).catch(asInputError(folder))).sort().map((name) => join(folder, name));
  const recordings = [folder, ...inside].filter((each) => existsSync(join(each, RECORDING.readings)));
  if (recordings.length === 0)
    throw new InputError(folder, 'holds no recording', 'Give the folder that "cloudtick live" wrote.');
  const services: ReplayedService[] = [];
  for (const recording of recordings) services.push(await replayService(recording, catalog));
  const same = services.every(({ difference }) => !difference);
  const rows = services.map(({ name, observations, decisions, difference }) => [
    name,
    difference ? `recorded ${inWords(difference.recorded)}, replayed ${inWords(difference.replayed)}` : 'none',
    String(observations),
    String(decisions.length),
  ]);
  const table = { head: ['Name', 'First difference', 'Observations', 'Decisions'], rows, textColumns: 2 };
  const subtitle = same ? 'the same decisions' : 'different decisions';
  return {
    summary: { same, services },
    page: { title: basename(folder), subtitle, sections: [{ title: 'Services', table }] },
  };
}

async function replayService(folder: string, catalog: Catalog): Promise<ReplayedService> {
  const { productVersion, handover, readings, decisions: recorded } = await readRecording(folder);
  const run = await prepareLoop(folder, catalog);
  const decisions: ScalingDecision[] = [];
  // Through JSON, as the recorded ones came.
  const onDecision = (decision: ScalingDecision) => decisions.push(JSON.parse(JSON.stringify(decision)));
  await runLoop(run, { handover, cloud: recordedCloud(join(folder, RECORDING.readings), readings), onDecision });

  // A run that was killed may have seen its last reading and not decided on it.
  const isCutShort = decisions.length === recorded.length + 1 && decisions.at(-1)?.timeMs === readings.at(-1)?.timeMs;
  const compared = isCutShort ? recorded.length : Math.max(recorded.length, decisions.length);
  let at = 0;
  while (at < compared && isDeepStrictEqual(recorded[at], decisions[at])) at++;
  const difference = at < compared ? { recorded: recorded[at] ?? null, replayed: decisions[at] ?? null } : null;
  return { name: run.setup.spec.targets[0].name, productVersion, observations: readings.length, decisions, difference };
}

/** Commands change nothing here: what came of them is in the readings. */
function recordedCloud(file: string, readings: Reading[]): Cloud {
  let next = 0;
  return {
    async advance(nowMs, untilMs) {
      const reading = readings[next++];
      if (!reading || (reading.timeMs > nowMs && reading.timeMs <= untilMs)) return reading;
      const mend = `To try other settings, use "cloudtick run" on its ${RECORDING.scenario}.`;
      throw new InputError(`${file}:${next + 1}`, "does not fall on the scenario's ticks", mend);
    },
  };
}

function inWords(decision: ScalingDecision | null): string {
  return decision ? `${decision.from} to ${decision.to} at ${decision.timeMs} ms (${decision.reason})` : 'nothing';
}
