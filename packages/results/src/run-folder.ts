import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { asInputError } from '@cloudtick/scenario';
import { parse, stringify } from 'yaml';
import { type FileContent, SUMMARY_FILE, writeFolder } from './folder.ts';
import { renderHtml } from './report/html.ts';
import { runPage } from './report/run-page.ts';
import { FORMAT_VERSION, type RunResult } from './result.ts';

const SCENARIO_FILE = 'resolved-scenario.yaml';
const TIMELINE_FILE = 'timeline.json';
const DECISIONS_FILE = 'decisions.json';
export const REPORT_FILE = 'report.html';
export const RUN_FILES = [SUMMARY_FILE, SCENARIO_FILE, TIMELINE_FILE, DECISIONS_FILE, REPORT_FILE];

export async function writeRunFolder(
  folder: string,
  result: RunResult,
  extras: Record<string, FileContent> = {},
): Promise<void> {
  const { summary, scenario, timeline, decisions } = result;
  const credits = [
    `Resolved by Cloudtick ${summary.productVersion}`,
    ...summary.inputs.map(({ path, sha256 }) => `sha256 ${sha256} ${JSON.stringify(path)}`),
  ];
  await writeFolder(folder, {
    [SUMMARY_FILE]: `${JSON.stringify(summary, null, 2)}\n`,
    [SCENARIO_FILE]: `${credits.map((line) => `# ${line}\n`).join('')}${stringify(scenario, { aliasDuplicateObjects: false })}`,
    [TIMELINE_FILE]: JSON.stringify({ formatVersion: FORMAT_VERSION, tracks: timeline }),
    [DECISIONS_FILE]: JSON.stringify({ formatVersion: FORMAT_VERSION, decisions }),
    [REPORT_FILE]: await renderHtml(runPage(result)),
    ...result.attachments,
    ...extras,
  });
}

export async function readRunFolder(folder: string): Promise<RunResult> {
  const text = (name: string) => readFile(join(folder, name), 'utf8').catch(asInputError(join(folder, name)));
  const summary = JSON.parse(await text(SUMMARY_FILE));
  if (summary.formatVersion > FORMAT_VERSION) {
    throw new InputError(folder, `was written by the newer Cloudtick ${summary.productVersion}`, 'Upgrade to open it.');
  }
  return {
    summary,
    scenario: parse(await text(SCENARIO_FILE)),
    timeline: JSON.parse(await text(TIMELINE_FILE)).tracks,
    decisions: JSON.parse(await text(DECISIONS_FILE)).decisions,
  };
}
