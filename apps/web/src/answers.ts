import type { JsonSchema } from '@cloudtick/engine';
import type { ErrorData } from '@cloudtick/kernel';
import type { Chart, Page, Section } from '@cloudtick/results';
import type { ViewRequest, WorkRequest } from './requests.ts';

export type Facts = NonNullable<Section['facts']>;
export type WorkState = 'queued' | 'running' | 'paused' | 'done' | 'failed' | 'cancelled';

export interface WorkProgress {
  share?: number;
  facts?: Facts;
  charts?: Chart[];
  /** The result's page, where that is known before the work has ended. */
  view?: View;
}

/** One folder under runs/. */
export interface Entry {
  id: string;
  name: string;
  /** `report` is another command's folder, of which only the files are known. */
  kind: WorkRequest['kind'] | 'report';
  state: WorkState;
  startedMs: number;
  tookMs?: number;
  error?: ErrorData;
  progress?: WorkProgress;
}

export interface ResultDetail extends Entry {
  /** Absent where the command line made the folder. */
  request?: WorkRequest;
  command?: string;
  files: { name: string; bytes: number }[];
}

export interface View extends Page {
  headlines?: [label: string, value: string, note?: string][];
  tabs?: ViewRequest['tab'][];
  subjects?: string[];
  /** Set where the view lacks the run's tasks, which are on their way. */
  isPartial?: boolean;
}

export interface Example {
  path: string;
  name: string;
  description: string;
  topics: string[];
}

/** What the page needs before it can show anything. */
export interface Setup {
  version: string;
  workspace: string;
  onCluster: boolean;
  maxUploadBytes: number;
  examples: Example[];
  schemas: Record<'scenario' | 'series' | 'jobs', JsonSchema>;
}

export interface Inspection {
  /** Absent where the file could not be recognised. */
  kind?: string;
  format?: string;
  /** For a manifest, the scaling policy that reads it. */
  policy?: string;
  page?: Page;
  error?: ErrorData;
  /** For a table that is not in a known format of jobs, the headings that can be mapped to one. */
  headings?: string[];
  /** The start of a text file, or all of it. */
  head?: { text: string; isWhole: boolean };
}
