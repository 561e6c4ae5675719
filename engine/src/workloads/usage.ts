import { InputError } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import { LIMITS, type ScenarioSource } from '@cloudtick/scenario';
import { openTable } from '@cloudtick/workload/tables';
import { fileTable } from './file-table.ts';
import { simulateInstances } from './generate.ts';
import { byResource, endOf, type InstanceTable, type Resource } from './instance-table.ts';
import { meanOverTime } from './over-time.ts';
import { runTable } from './run-table.ts';

/**
 * What all running instances use, as the mean of each step: cores, MB of memory, GPUs and GB of disk. The input is
 * an exported file, or a scenario to simulate. The series end with the last arrival, after which work only drains.
 */
export async function usageSeries(input: ScenarioSource | string, stepMs: number): Promise<Record<Resource, Series>> {
  const table = await tableOf(input);
  const lastMs = endOf(table);
  if (lastMs / stepMs > LIMITS.samples) {
    const place = typeof input === 'string' ? input : input.name;
    throw new InputError(place, `would be past the limit of ${LIMITS.samples} samples`, 'Use a longer step.');
  }
  let arrivalsEndMs = 0;
  for (let row = 0; row < table.count; row++) {
    arrivalsEndMs = Math.max(arrivalsEndMs, table.submitMs(row) || table.startMs(row) || 0);
  }
  const count = Math.ceil(Math.min(arrivalsEndMs || lastMs, lastMs) / stepMs);
  const timeMs = new Float64Array(count).map((_, step) => step * stepMs);
  return byResource((resource) => ({
    count,
    timeMs,
    value: meanOverTime(table, table.used[resource], stepMs, lastMs).subarray(0, count),
    endMs: count * stepMs,
    stepMs,
    originMs: table.originMs,
  }));
}

async function tableOf(input: ScenarioSource | string): Promise<InstanceTable> {
  if (typeof input === 'string') return fileTable(await openTable(input));
  const { run, outcome } = await simulateInstances(input);
  return runTable(run, outcome);
}
