import { DAY_MS, HOUR_MS, type Random, sortedRows, WEEK_MS } from '@cloudtick/kernel';
import type { ArrivalPattern } from '@cloudtick/scenario';

/** Generated time starts on a Monday: 1 January 2024, UTC. */
export const GENERATED_ORIGIN_MS = 1_704_067_200_000;

const PEAK_HOUR = 14;
const DAILY_SWING = 0.6;
const WEEKEND_DIP = 0.6;
/** In a burst jobs come this many times faster. A burst, and the calm after it, each hold this many on average. */
const BURST = { speedUp: 20, jobs: 50 };
const GAP_CLASSES = 8;
const BINS_WITHOUT_CYCLE = 24;

/** Arrivals are a stream of gaps, stretched and squeezed by a rate that repeats. */
export interface Rhythm {
  /** The relative rate in each of equal bins. */
  rates: number[];
  /** The length of all the bins together. Without it they span the window once. */
  cycleMs?: number;
  /** Only the gaps' proportions matter. */
  gaps(random: Random): () => number;
}

/** From -1 in the small hours to 1 in the afternoon. */
export function dailyWave(timeMs: number): number {
  return Math.cos((2 * Math.PI * (timeMs - PEAK_HOUR * HOUR_MS)) / DAY_MS);
}

export function isWeekend(timeMs: number): boolean {
  return timeMs % WEEK_MS >= 5 * DAY_MS;
}

export function rhythmOf(pattern: ArrivalPattern): Rhythm {
  if (pattern === 'bursty') return { rates: [1], gaps: burstyGaps };
  const gaps = (random: Random) => () => random.exponential(1);
  if (pattern === 'uniform') return { rates: [1], gaps };
  const cycleMs = pattern === 'daily' ? DAY_MS : WEEK_MS;
  const rates = Array.from({ length: cycleMs / HOUR_MS }, (_, hour) => {
    const timeMs = (hour + 0.5) * HOUR_MS;
    return (1 + DAILY_SWING * dailyWave(timeMs)) * (isWeekend(timeMs) ? 1 - WEEKEND_DIP : 1);
  });
  return { rates, cycleMs, gaps };
}

function burstyGaps(random: Random): () => number {
  let inBurst = false;
  return () => {
    if (random.next() < 1 / BURST.jobs) inBurst = !inBurst;
    return random.exponential(inBurst ? 1 : BURST.speedUp);
  };
}

/**
 * The rhythm of sorted arrival times: their rate by the hour of the week or day, and, with that rate taken
 * out, their gaps. Short and long gaps follow each other as often as they did, which keeps the bursts.
 * `originMs` is the Unix time that they count from, so that an hour of the clock stays that hour.
 */
export function fitRhythm(seenMs: Float64Array, originMs = GENERATED_ORIGIN_MS): Rhythm {
  const spanMs = seenMs[seenMs.length - 1] - seenMs[0] + 1;
  const cycleMs = [WEEK_MS, DAY_MS].find((lengthMs) => spanMs >= 2 * lengthMs);
  const firstMs = cycleMs ? (((originMs + seenMs[0] - GENERATED_ORIGIN_MS) % cycleMs) + cycleMs) % cycleMs : 0;
  const timesMs = seenMs.map((timeMs) => timeMs - seenMs[0] + firstMs);
  const bins = cycleMs ? cycleMs / HOUR_MS : BINS_WITHOUT_CYCLE;
  const binMs = (cycleMs ?? spanMs) / bins;
  const rates = new Array<number>(bins).fill(0);
  const firstBin = Math.floor(firstMs / binMs);
  for (const timeMs of timesMs) {
    const bin = Math.floor(timeMs / binMs) % bins;
    const visits = Math.ceil(((firstMs + spanMs) / binMs - bin) / bins) - Number(bin < firstBin);
    rates[bin] += 1 / visits;
  }
  const { expectedBy } = clockOf(rates, binMs);
  const gaps = timesMs.map((timeMs, row) => expectedBy(timeMs) - expectedBy(timesMs[Math.max(0, row - 1)]));
  const classOf = new Int32Array(gaps.length);
  for (const [rank, row] of sortedRows(gaps).entries()) classOf[row] = (GAP_CLASSES * rank) / gaps.length;
  const followers = Array.from({ length: GAP_CLASSES }, (): number[] => []);
  for (let row = 0; row < gaps.length; row++) followers[classOf[row]].push((row + 1) % gaps.length);
  return {
    rates,
    cycleMs,
    gaps(random) {
      let row = random.integer(0, gaps.length - 1);
      // Dealt like cards, so that the few very long gaps come neither more nor less often than they did.
      const decks = followers.map((): number[] => []);
      return () => {
        const kind = classOf[row];
        if (decks[kind].length === 0) decks[kind] = random.shuffle([...followers[kind]]);
        row = decks[kind].pop() as number;
        return gaps[row];
      };
    },
  };
}

/** `count` times within the window, in order, each a multiple of `resolutionMs`. */
export function drawArrivals(
  { rates, cycleMs, gaps }: Rhythm,
  { count, windowMs, resolutionMs }: { count: number; windowMs: number; resolutionMs: number },
  random: Random,
): Float64Array {
  const { expectedBy, timeOf } = clockOf(rates, (cycleMs ?? windowMs) / rates.length);
  // A short window may lie wholly in hours when a trace had no arrivals.
  if (cycleMs && expectedBy(windowMs) === 0) {
    return drawArrivals({ rates: [1], gaps }, { count, windowMs, resolutionMs }, random);
  }
  const nextGap = gaps(random);
  const positions = new Float64Array(count);
  let position = 0;
  for (let job = 0; job < count; job++) positions[job] = position += nextGap();
  const scale = position > 0 ? (expectedBy(windowMs) * count) / (position * (count + 1)) : 0;
  return positions.map((at) => resolutionMs * Math.floor(timeOf(at * scale) / resolutionMs));
}

/** Converts between time and the number of arrivals that `rates` lead one to expect by then. */
function clockOf(rates: readonly number[], binMs: number) {
  const before = [0];
  for (const [bin, rate] of rates.entries()) before.push(before[bin] + rate);
  const perCycle = before[rates.length];
  return {
    expectedBy(timeMs: number): number {
      const bins = Math.floor(timeMs / binMs);
      const bin = bins % rates.length;
      return ((bins - bin) / rates.length) * perCycle + before[bin] + rates[bin] * (timeMs / binMs - bins);
    },
    timeOf(expected: number): number {
      const rest = expected % perCycle;
      const bin = before.findIndex((count) => count > rest) - 1;
      const cycles = Math.round((expected - rest) / perCycle);
      return (cycles * rates.length + bin + (rest - before[bin]) / rates[bin]) * binMs;
    },
  };
}
