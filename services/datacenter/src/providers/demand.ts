import { SECOND_MS } from '@cloudtick/kernel';
import type { Service } from '@cloudtick/scenario';
import type { ProviderBlock } from '@cloudtick/scenario/provider';
import { type PrometheusQuery, prometheusSource } from './prometheus/prometheus.ts';
import { CloudError, type DemandSource } from './provider.ts';

/** Far above any real load, and far below what would overflow a total. */
const MOST_DEMAND = 1e15;

/** A service's demand in requests per second, or cores. Nothing is asked of the server yet. */
export async function openDemand(
  block: Service['demand'],
  { timeout, staleAfter }: ProviderBlock,
): Promise<DemandSource> {
  const { cloudwatch, unit, scale = 1 } = block;
  const source = cloudwatch
    ? (await import('./aws/cloudwatch.ts')).cloudWatchSource(cloudwatch, timeout, staleAfter)
    : prometheusSource(block as PrometheusQuery, timeout, staleAfter);
  const perSample = cloudwatch && unit === 'count' ? cloudwatch.period / SECOND_MS : 1;
  const asRate = (value: number) => (value * scale) / (unit === 'millicores' ? 1000 : perSample);
  const isSound = (rate: number) => rate >= 0 && rate <= MOST_DEMAND;
  return {
    async latest() {
      const rate = asRate(await source.latest());
      if (isSound(rate)) return rate;
      throw new CloudError('failed', `demand is ${rate < 0 ? 'negative' : rate}`);
    },
    async history(fromMs, toMs) {
      const samples = await source.history(fromMs, toMs);
      return samples
        .map(({ unixMs, value }) => ({ unixMs, value: asRate(value) }))
        .filter(({ value }) => isSound(value));
    },
    close: source.close,
  };
}
