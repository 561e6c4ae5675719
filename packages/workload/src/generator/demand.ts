import { MINUTE_MS, NEVER, Random, WEEK_MS } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import type { SyntheticDemand } from '@cloudtick/scenario/synthetic-demand';
import { dailyWave, GENERATED_ORIGIN_MS, isWeekend } from './arrivals.ts';

/** Real traffic wanders rather than jumps, so noise keeps a memory of about this long. */
const NOISE_MEMORY_MS = 10 * MINUTE_MS;
/** A spike has faded when e to the minus this of it is left. */
const FADED = 3;

/** Demand with daily and weekly cycles, a trend, noise and spikes. `entity` tells one seed's series apart. */
export function generateDemand(options: SyntheticDemand, seed: number, entity = 0): Series {
  const { mean, duration, step: stepMs, daily, weekly, trend, noise, spikes } = options;
  const noiseDraws = new Random(seed, 'demand noise', entity);
  const spikeDraws = new Random(seed, 'demand spikes', entity);
  const memory = Math.exp(-stepMs / NOISE_MEMORY_MS);
  const spikeLeft = spikes ? Math.exp((-FADED * stepMs) / spikes.lasting) : 0;
  const weekdayMean = mean / (1 - (2 / 7) * weekly);
  const count = Math.ceil(duration / stepMs);
  const timeMs = new Float64Array(count).map((_, row) => row * stepMs);
  let wander = noiseDraws.normal();
  let spike = 0;
  let nextSpikeMs = spikes ? spikeDraws.exponential(spikes.every) : NEVER;
  const value = timeMs.map((nowMs) => {
    wander = memory * wander + Math.sqrt(1 - memory * memory) * noiseDraws.normal();
    spike *= spikeLeft;
    for (; spikes && nextSpikeMs <= nowMs; nextSpikeMs += spikeDraws.exponential(spikes.every)) {
      spike = spikes.height - 1;
    }
    const cycles = (1 + daily * dailyWave(nowMs)) * (isWeekend(nowMs) ? 1 - weekly : 1);
    const growth = Math.max(0, 1 + (trend * nowMs) / WEEK_MS);
    return weekdayMean * cycles * growth * Math.max(0, 1 + noise * wander) * (1 + spike);
  });
  return { count, timeMs, value, endMs: duration, stepMs, originMs: GENERATED_ORIGIN_MS };
}
