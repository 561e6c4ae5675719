import type { Random } from '@cloudtick/kernel';

/** Uniform between two whole numbers: in steps of `unit` if both are multiples of it, and otherwise of 1. */
export function drawWithin([low, high]: readonly [number, number], unit: number, random: Random): number {
  const step = low % unit === 0 && high % unit === 0 ? unit : 1;
  return step * random.integer(low / step, high / step);
}
