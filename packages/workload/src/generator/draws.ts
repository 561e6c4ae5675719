import type { Random } from '@cloudtick/kernel';

/** Uniform between two whole numbers: in steps of `unit` if both are multiples of it, and otherwise of 1. */
export function drawWithin(range: readonly [number, number], unit: number, random: Random): number {
  // Destructuring would go through an iterator.
  const low = range[0];
  const high = range[1];
  const step = low % unit === 0 && high % unit === 0 ? unit : 1;
  return step * random.integer(low / step, high / step);
}
