import type { ErrorData } from '@cloudtick/kernel';
import type { WorkProgress } from '../answers.ts';

export type { Tasks } from './web.worker.ts';

/** What a result other than a run looks like, saved in its folder. */
export const PAGE_FILE = 'page.json';

export interface WorkerSetup {
  workspace: string;
  /** Those that a scenario may query. */
  hosts: string[];
  plugins: string[];
  nats?: string;
  maxUploadBytes: number;
}

export type Control = 'pause' | 'resume' | 'cancel';
export type ToWorker = { id: number; task: string; input: unknown } | { control: Control };
export type FromWorker = { id: number } & ({ value: unknown } | { error: ErrorData } | { progress: WorkProgress });
