import { SECOND_MS } from '@cloudtick/kernel';
import type { Outcome } from '@cloudtick/protocol';
import { hourlyPrice } from '@cloudtick/scenario/vms';
import { type TableFormat, writeTable } from '@cloudtick/workload';
import type { PreparedRun } from './prepare/prepare.ts';
import { runTable } from './workloads/run-table.ts';

/** Writes one row for each stretch that an instance ran. The run must have been prepared with `instances`. */
export function writeInstances(file: string, format: TableFormat, run: PreparedRun, outcome: Outcome): Promise<void> {
  const { count, log, task, status, datacenter, vm, host, required } = runTable(run, outcome);
  const hosts = run.setup.spec.scenario.datacenters.flatMap((each) => each.hosts);
  const groups = [...hosts, ...run.setup.spec.scenario.datacenters.flatMap((each) => each.vms)];
  const seconds = (timesMs: Float64Array) => ({ number: (row: number) => timesMs[row] / SECOND_MS });
  return writeTable(file, format, count, {
    id: task,
    instance: log.instance,
    status,
    datacenter,
    node: log.node,
    cores: { number: required.cpu },
    submit_s: seconds(log.submitMs),
    start_s: seconds(log.startMs),
    end_s: seconds(log.endMs),
    attempt: log.attempt,
    ...(groups.length > hosts.length && { vm, host }),
    ...(log.energyKwh && hosts.some(({ power }) => power) && { energy_kwh: log.energyKwh }),
    ...(log.cost && groups.some((group) => hourlyPrice(group) !== undefined) && { cost: log.cost }),
  });
}
