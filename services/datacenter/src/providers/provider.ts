import type { ReadResponse } from '@cloudtick/protocol/provider';

export type Size = ReadResponse;

/** ProviderService of provider.proto, bound to one target. Its calls fail with a CloudError. */
export interface Provider {
  /** What is scaled and where, for people. */
  description: string;
  read(): Promise<Size>;
  scale(from: number, to: number): Promise<void>;
  /** Returns who holds the claim. A duration of 0 gives it up. */
  claim(holder: string, durationMs: number): Promise<string>;
  close?(): void;
}

export interface Sample {
  unixMs: number;
  value: number;
}

/** Where a service's demand is measured, in the metric's own unit. Its calls fail with a CloudError. */
export interface DemandSource {
  /** Fails if the newest sample is too old. */
  latest(): Promise<number>;
  /** Oldest first. */
  history(fromMs: number, toMs: number): Promise<Sample[]>;
  close?(): void;
}

/** `refused` needs a person to mend something; the others may pass by themselves. */
export type Trouble = 'refused' | 'throttled' | 'changed' | 'failed';

/** It has no `cause`, because a client library's errors carry headers and credentials. */
export class CloudError extends Error {
  constructor(
    readonly trouble: Trouble,
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export function changedMeanwhile(from: number, found: number): CloudError {
  return new CloudError('changed', `the size went from ${from} to ${found} before it could be set`);
}
