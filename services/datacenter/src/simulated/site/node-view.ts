import { capacityOf, type Resources, writeResources } from '@cloudtick/capacity';
import { RequestKind } from '@cloudtick/protocol';
import type { NodeView } from '@cloudtick/protocol/pools';
import { NODE_AWARE_SCALER } from '@cloudtick/scenario/vms';
import { holdingsOf } from '../machines/machines.ts';
import type { Occupancy } from '../machines/occupancy.ts';
import type { Request } from '../requests.ts';
import { type Pool, VmState } from './pool.ts';

/** Work further back in the queue is seen on a later scan, once this much has been given room. */
const MOST_WAITING = 10_000;

/** The pools, their VMs, and the work on them or waiting for them. */
export function nodeView(pools: readonly Pool[], occupancy: Occupancy): NodeView {
  const vms = pools.flatMap(({ books }) => [...books.members]);
  const pods: { vm: number; request: Request; amounts: Resources }[] = [];
  for (const request of occupancy.books.waiting ?? []) {
    if (pods.push({ vm: -1, request, amounts: request }) === MOST_WAITING) break;
  }
  for (const [vm, { node }] of vms.entries()) {
    for (const request of node ? occupancy.residentsOf(node) : []) {
      const { amounts } = holdingsOf(request).find((part) => part.node === node) ?? { amounts: request };
      pods.push({ vm, request, amounts });
    }
  }
  const bound = (key: 'min' | 'max') =>
    column(pools, ({ config, books }) =>
      config.scaler.policy === NODE_AWARE_SCALER ? (config[key] ?? 0) : books.members.size,
    );
  return {
    version: occupancy.books.version,
    pools: {
      ...resourceTable(pools.map(({ config }) => capacityOf(config))),
      target: column(pools, ({ target }) => target),
      min: bound('min'),
      max: bound('max'),
    },
    vms: {
      count: vms.length,
      id: column(vms, ({ id }) => id),
      target: column(vms, ({ pool }) => pools[pool].target),
      isReady: column(vms, ({ state }) => Number(state === VmState.RUNNING)),
    },
    pods: {
      ...resourceTable(pods.map(({ amounts }) => amounts)),
      vm: column(pods, ({ vm }) => vm),
      isReplica: column(pods, ({ request }) => Number(request.kind === RequestKind.REPLICA)),
    },
  };
}

function column<Row>(rows: readonly Row[], cell: (row: Row) => number): Int32Array {
  return new Int32Array(rows.map(cell));
}

function resourceTable(rows: Resources[]) {
  const blank = () => new Int32Array(rows.length);
  const table = { count: rows.length, cpuMillis: blank(), memoryMib: blank(), gpuMillis: blank(), diskMib: blank() };
  for (const [row, amounts] of rows.entries()) writeResources(amounts, table, row);
  return table;
}
