import type { Provenance, Summary } from '@cloudtick/results';
import type { Setting } from './axes.ts';

export type ServiceSummary = Summary['services'][number];

export interface Tried {
  settings: Setting;
  replicaHours: number;
  overloadedShare: number;
}

/** What `tune` found. It is plain JSON. */
export interface Tuning extends Provenance {
  formatVersion: number;
  service: string;
  policy: string;
  maxOverload: number;
  /** Settings are searched before this time, and reported after it. */
  splitSeconds: number;
  endSeconds: number;
  /** The keys of the service to change. Empty if nothing beats the present settings. */
  settings: Setting;
  /** What those keys stand at now. */
  present: Setting;
  earlier: { present: Tried; tuned: Tried; keepsLimit: boolean };
  later: {
    present: ServiceSummary;
    tuned: ServiceSummary;
    predictive?: ServiceSummary;
    clairvoyant: ServiceSummary;
    keepsLimit: boolean;
  };
  /** Reasons to doubt the answer. */
  warnings: string[];
  /** On the earlier part: the settings that nothing beats on both cost and overload, and all that were tried. */
  frontier: Tried[];
  trials: Tried[];
}
