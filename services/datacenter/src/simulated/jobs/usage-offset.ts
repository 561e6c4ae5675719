import { drawAt, streamKey } from '@cloudtick/kernel';
import { MOST_USAGE_OFFSET } from '@cloudtick/scenario/usage';
import type { Request } from '../requests.ts';
import type { World } from '../world.ts';

export function usageKeyOf({ seed, name }: World): number {
  return streamKey(seed, `usage in ${name}`);
}

/** The draw that shifts an instance's usage profile. */
export function usageOffsetOf({ owner, instance }: Request, usageKey: number): number {
  return MOST_USAGE_OFFSET * (2 * drawAt(usageKey, owner, instance) - 1);
}
