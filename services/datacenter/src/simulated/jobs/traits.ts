import { DEFAULT_TAGS, readTags, type Tags, type Tasks } from '@cloudtick/protocol';
import { PROFILE_NAMES, PROFILES, type Profile } from '@cloudtick/scenario/usage';
import type { Request } from '../requests.ts';

/** How a task behaves as it runs. It rides on the request's tags, so that plain tasks carry nothing for it. */
export interface Traits extends Tags {
  cpuShare: number;
  /** An index into PROFILE_NAMES, or -1. */
  profile: number;
  failureRate: number;
}

const PLAIN: Traits = { ...DEFAULT_TAGS, cpuShare: 1, profile: -1, failureRate: 0 };
const BY_INDEX = PROFILE_NAMES.map((name) => PROFILES[name]);

export function hasTraits({ cpuShare, profile, failureRate, lagMs }: Tasks): boolean {
  return (cpuShare ?? profile ?? failureRate ?? lagMs) !== undefined;
}

export function readTraits(tasks: Tasks, row: number): Traits {
  const { priority, user, jobType, pathMs, qos, isRetry } = readTags(tasks, row);
  const cpuShare = Math.min(1, tasks.cpuShare?.[row] ?? PLAIN.cpuShare);
  const profile = tasks.profile?.[row] ?? PLAIN.profile;
  const failureRate = tasks.failureRate?.[row] ?? PLAIN.failureRate;
  return { priority, user, jobType, pathMs, qos, isRetry, cpuShare, profile, failureRate };
}

export function traitsOf({ tags }: Request): Traits {
  return tags && 'profile' in tags ? (tags as Traits) : PLAIN;
}

export function profileOf(request: Request): Profile | undefined {
  const { profile } = traitsOf(request);
  return profile < 0 ? undefined : BY_INDEX[profile];
}
