import { renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { CloudEvent } from '@cloudtick/datacenter/providers';
import type { ScalingDecision } from '@cloudtick/protocol';
import { formatSeconds } from '@cloudtick/results';
import { appendLine } from './recording.ts';

export const AUDIT_FILE = 'audit.jsonl';
const FULL_BYTES = 50_000_000;
const KEPT_FILES = 10;

export type Happening =
  | (CloudEvent & Partial<Pick<ScalingDecision, 'reason' | 'inputs'>>)
  | {
      event: 'started';
      target: string;
      holder: string | undefined;
      replicas: number;
      min: number;
      max: number;
      warmUpSeconds: number;
    }
  | { event: 'assumed' | 'stopped'; note?: string };

/** One line of the audit log. */
export type AuditEntry = { time: string; service: string } & Happening;

/** Returns a function that adds an entry. A full log is set aside as audit.1.jsonl, then 2, and the oldest are deleted. */
export function auditLog(folder: string, fullBytes = FULL_BYTES): (entry: AuditEntry) => void {
  const file = join(folder, AUDIT_FILE);
  const numbered = (number: number) => join(folder, `audit.${number}.jsonl`);
  let setAside = 0;
  return (entry) => {
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= fullBytes) {
      renameSync(file, numbered(++setAside));
      if (setAside > KEPT_FILES) rmSync(numbered(setAside - KEPT_FILES), { force: true });
    }
    appendLine(file, entry);
  };
}

/** The entry in words, for a terminal. */
export function describeEntry(entry: AuditEntry): string {
  return `${entry.service}: ${wordsFor(entry)}`.replace(/\p{Cc}/gu, ' ');
}

function wordsFor(entry: AuditEntry): string {
  if (entry.event === 'started') {
    const role = entry.holder ? 'scaling' : 'only reporting on';
    const past =
      entry.warmUpSeconds > 0 ? `warming up on ${formatSeconds(entry.warmUpSeconds)} of demand` : 'with no history';
    return `${role} ${entry.target}, now at ${entry.replicas}, within ${entry.min} to ${entry.max}, ${past}`;
  }
  const note = entry.note ? `; ${entry.note}` : '';
  if ('subject' in entry) return entry.note ? `${entry.subject}: ${entry.note}` : `${entry.subject} is in order again`;
  if (!('wanted' in entry)) return entry.event === 'assumed' ? `assuming that ${entry.note}` : `stopped${note}`;
  const { event, from, to, wanted, reason } = entry;
  const verb = {
    reported: 'would scale',
    attempted: 'scaling',
    applied: 'scaled',
    failed: 'failed to scale',
    held: '',
  }[event];
  const action = verb ? `${verb} from ${from} to ${to}` : `stays at ${from}`;
  return `${action} (${reason}${to === wanted ? '' : `, wants ${wanted}`}${note})`;
}
