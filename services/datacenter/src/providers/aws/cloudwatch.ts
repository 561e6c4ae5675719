import { CloudWatch, paginateGetMetricData } from '@aws-sdk/client-cloudwatch';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';
import { formatDuration } from '@cloudtick/scenario';
import type { CloudWatchMetric } from '@cloudtick/scenario/provider';
import { CloudError, type DemandSource, type Sample } from '../provider.ts';
import { awsFailure, clientOptions } from './client.ts';

/** How far back CloudWatch keeps a period. Asked for more, it returns nothing. */
function retentionMs(periodMs: number): number {
  if (periodMs % HOUR_MS === 0) return 455 * DAY_MS;
  if (periodMs % (5 * MINUTE_MS) === 0) return 63 * DAY_MS;
  return periodMs % MINUTE_MS === 0 ? 15 * DAY_MS : 3 * HOUR_MS;
}

export function cloudWatchSource(block: CloudWatchMetric, timeoutMs: number, staleAfter?: number): DemandSource {
  const client = new CloudWatch(clientOptions(block, timeoutMs));
  const { period: periodMs } = block;
  const staleAfterMs = staleAfter ?? 3 * periodMs + 2 * MINUTE_MS;
  const Dimensions = Object.entries(block.dimensions).map(([Name, Value]) => ({ Name, Value }));
  const MetricStat = {
    Metric: { Namespace: block.namespace, MetricName: block.metric, Dimensions },
    Period: periodMs / SECOND_MS,
    Stat: block.statistic,
  };

  /** Only periods that have ended: the sum of one that has not would look like a fall. */
  async function history(fromMs: number, toMs: number): Promise<Sample[]> {
    const keptFromMs = Date.now() - retentionMs(periodMs) + periodMs + 5 * MINUTE_MS;
    const StartTime = new Date(Math.floor(Math.max(fromMs, keptFromMs) / periodMs) * periodMs);
    const EndTime = new Date(Math.floor(toMs / periodMs) * periodMs);
    if (StartTime >= EndTime) return [];
    const pages = paginateGetMetricData(
      { client },
      { MetricDataQueries: [{ Id: 'demand', MetricStat }], StartTime, EndTime },
    );
    const samples: Sample[] = [];
    let status = 'Complete';
    try {
      for await (const { MetricDataResults = [] } of pages) {
        for (const { Timestamps = [], Values = [], StatusCode = status } of MetricDataResults) {
          for (const [row, time] of Timestamps.entries()) samples.push({ unixMs: time.getTime(), value: Values[row] });
          status = StatusCode;
        }
      }
    } catch (cause) {
      awsFailure('CloudWatch')(cause as Error);
    }
    // Every page but the last says PartialData.
    if (status !== 'Complete') throw new CloudError('failed', `CloudWatch answered with the status ${status}`);
    return samples.filter(({ unixMs }) => unixMs + periodMs <= toMs).sort((a, b) => a.unixMs - b.unixMs);
  }

  return {
    history,
    async latest() {
      const nowMs = Date.now();
      const samples = await history(nowMs - staleAfterMs - 2 * periodMs, nowMs);
      const [newest, before] = samples.reverse();
      if (!newest || nowMs - newest.unixMs - periodMs > staleAfterMs) {
        throw new CloudError(
          'failed',
          `CloudWatch has no ${block.metric} from the last ${formatDuration(staleAfterMs)}`,
        );
      }
      // Data goes on arriving for a period that has ended, so a fall counts only when the next one confirms it.
      return Math.max(newest.value, before?.value ?? 0);
    },
    close: () => client.destroy(),
  };
}
