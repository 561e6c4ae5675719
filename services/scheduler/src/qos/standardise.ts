import type { QosDimension } from '@cloudtick/scenario';

/**
 * The efficiency coefficient method: a score that rises from 0 at `low` to 1 at the best values, and
 * falls again to 0 at `high`. Its four kinds differ only in where the best values lie.
 */
export function efficiency(best: QosDimension['best'], low: number, high: number): (value: number) => number {
  const [from, to] = bestRange(best, low, high);
  return (value) => {
    if (value < from) return value <= low ? 0 : (value - low) / (from - low);
    if (value > to) return value >= high ? 0 : (high - value) / (high - to);
    return 1;
  };
}

function bestRange(best: QosDimension['best'], low: number, high: number): [from: number, to: number] {
  if (best === 'larger') return [high, Infinity];
  if (best === 'smaller') return [-Infinity, low];
  return typeof best === 'number' ? [best, best] : best;
}
