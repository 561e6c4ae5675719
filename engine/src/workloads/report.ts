import { join } from 'node:path';
import { FORMAT_VERSION, type Page, REPORT_FILE, renderHtml, SUMMARY_FILE, writeFolder } from '@cloudtick/results';

/** Writes what `generateFile` or `validateFile` returned as a results folder. Returns the path of its report. */
export async function writeReport(folder: string, { summary, page }: { summary: object; page: Page }): Promise<string> {
  await writeFolder(folder, {
    [SUMMARY_FILE]: `${JSON.stringify({ formatVersion: FORMAT_VERSION, ...summary }, null, 2)}\n`,
    [REPORT_FILE]: await renderHtml(page),
  });
  return join(folder, REPORT_FILE);
}
