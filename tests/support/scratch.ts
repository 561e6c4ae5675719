import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that lasts as long as the test, holding `files`. Objects are written as JSON. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'cloudtick-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
  }
  return folder;
}

/** A native job table with ids from 0. */
export function jobTable(rows, head = 'submit_s,runtime_s,cores') {
  return `id,${head}\n${rows.map((row, id) => `${id},${row}\n`).join('')}`;
}

export function seriesTable(values, stepSeconds = 60) {
  return `timestamp,value\n${values.map((value, row) => `${row * stepSeconds},${value}\n`).join('')}`;
}
