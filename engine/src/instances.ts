import { joinRows, SECOND_MS } from '@cloudtick/kernel';
import { InstanceStatus, type Instances, type Outcome } from '@cloudtick/protocol';
import { datacenterReports } from '@cloudtick/results';
import { type TableFormat, writeTable } from '@cloudtick/workload';
import type { PreparedRun } from './prepare/prepare.ts';

const STATUS_NAMES = new Map(
  Object.entries(InstanceStatus).map(([name, status]) => [status as number, name.toLowerCase()]),
);

/** Writes one row for each attempt to run an instance. The run must have been prepared with `instances`. */
export function writeInstances(
  file: string,
  format: TableFormat,
  { setup, jobs }: PreparedRun,
  outcome: Outcome,
): Promise<void> {
  const logs = datacenterReports(outcome, setup.spec).map(({ instances }) => instances as Instances);
  const perRow = (text: (shard: number, task: number) => string) =>
    logs.flatMap(({ task, count }, shard) => Array.from(task.subarray(0, count), (row) => text(shard, row)));
  const rows = joinRows(logs);
  const seconds = (timesMs: Float64Array) => timesMs.map((ms) => ms / SECOND_MS);
  return writeTable(file, format, rows.count, {
    id: perRow((shard, task) => String(jobs.workloads?.[shard].ids?.[task] ?? task)),
    instance: rows.instance,
    status: Array.from(rows.status, (status) => STATUS_NAMES.get(status) ?? ''),
    datacenter: perRow((shard) => setup.spec.scenario.datacenters[shard].name),
    node: rows.node,
    cores: Float64Array.from(rows.cpuMillis, (millis) => millis / 1000),
    submit_s: seconds(rows.submitMs),
    start_s: seconds(rows.startMs),
    end_s: seconds(rows.endMs),
  });
}
