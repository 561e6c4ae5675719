import type { CloudEvent } from '@cloudtick/datacenter/providers';
import type { ScalingDecision } from '@cloudtick/protocol';
import { formatSeconds } from '@cloudtick/results';

export const AUDIT_FILE = 'audit.jsonl';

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
