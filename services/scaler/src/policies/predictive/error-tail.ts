import type { State } from '@cloudtick/kernel';

/** Errors are binned by their logarithm, from about 1/55 of a unit to about 160,000. */
const LEAST_LOG = -4;
const BINS_PER_LOG = 10;
const BINS = 160;
/** Each error counts for its neighbours too, or the gaps between a few large ones would look safe. */
const BLUR_BINS = 2.5;
/** Beyond this many errors, the old ones fade. */
const MEMORY_WEIGHT = 10_000;

const CENTRES = Float64Array.from({ length: BINS }, (_, bin) => Math.exp(LEAST_LOG + (bin + 0.5) / BINS_PER_LOG));
const BLUR = normalised(
  Float64Array.from({ length: 17 }, (_, at) => Math.exp((-(at - 8) * (at - 8)) / (2 * BLUR_BINS * BLUR_BINS))),
);
/** Half of all errors are above the median and a tenth above one unit, with a heavy tail. */
const PRIOR = normalised(CENTRES.map((z) => z / ((1 + z * z) * (1 + z * z)))).map((share) => share / 2);

/** A histogram of errors above the forecast, in some unit. No shape is assumed, because the tail of real traffic has none. */
export class ErrorTail {
  private readonly seen;

  constructor(
    state: State,
    /** How many errors its first belief counts for. */
    private readonly priorWeight: number,
  ) {
    this.seen = state.keep('seen', () => ({
      weight: 0,
      bins: new Float64Array(BINS),
      /** From each bin's lower edge up: the share of errors, and their sum. */
      chance: new Float64Array(BINS + 1),
      excess: new Float64Array(BINS + 1),
      weightSinceTabulated: 0,
    }));
    if (this.seen.weight === 0 && priorWeight > 0) this.tabulate();
  }

  /** Only `share` of the error is this tail's to explain. */
  add(error: number, weight: number, share: number): void {
    const { seen } = this;
    const position = error > 0 ? positionOf(error) : -1;
    if (position >= 0) seen.bins[Math.floor(position)] += share * weight;
    seen.weight += weight;
    seen.weightSinceTabulated += weight;
    if (seen.weightSinceTabulated >= 1 + seen.weight / 100) this.tabulate();
  }

  private tabulate(): void {
    const { seen, priorWeight } = this;
    const { bins, chance, excess } = seen;
    seen.weightSinceTabulated = 0;
    if (seen.weight > MEMORY_WEIGHT) {
      for (let bin = 0; bin < BINS; bin++) bins[bin] *= MEMORY_WEIGHT / seen.weight;
      seen.weight = MEMORY_WEIGHT;
    }
    for (let bin = BINS - 1; bin >= 0; bin--) {
      let weight = priorWeight * PRIOR[bin];
      for (let at = 0; at < BLUR.length; at++) weight += BLUR[at] * (bins[bin + at - 8] ?? 0);
      const share = weight / (seen.weight + priorWeight);
      chance[bin] = chance[bin + 1] + share;
      excess[bin] = excess[bin + 1] + share * CENTRES[bin];
    }
  }

  /** The demand that is expected to meet an overload, if `median` is forecast and `capacity` is ready. */
  overloaded(median: number, unit: number, capacity: number): number {
    const { chance, excess } = this.seen;
    const position = Math.max(0, positionOf(Math.max(0, capacity - median) / unit));
    const bin = Math.floor(position);
    const above = (table: Float64Array) => table[bin] + (position - bin) * (table[bin + 1] - table[bin]);
    return median * above(chance) + unit * above(excess);
  }
}

function positionOf(error: number): number {
  return Math.min(BINS - 1e-9, (Math.log(error) - LEAST_LOG) * BINS_PER_LOG);
}

function normalised(weights: Float64Array): Float64Array {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
