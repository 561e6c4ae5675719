import type { Random } from '@cloudtick/kernel';

/** Turns a draw on (0, 1) into an index, in proportion to `weights`. */
export function chooser(weights: readonly number[]): (uniform: number) => number {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return (uniform) => {
    let left = uniform * total;
    for (let index = 0; index < weights.length - 1; index++) {
      left -= weights[index];
      if (left < 0) return index;
    }
    return weights.length - 1;
  };
}

/** Uniform between two whole numbers: in steps of `unit` if both are multiples of it, and otherwise of 1. */
export function drawWithin([low, high]: readonly [number, number], unit: number, random: Random): number {
  const step = low % unit === 0 && high % unit === 0 ? unit : 1;
  return step * random.integer(low / step, high / step);
}
