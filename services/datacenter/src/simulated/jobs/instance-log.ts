import { reserve, type State } from '@cloudtick/kernel';
import { InstanceStatus, type Instances } from '@cloudtick/protocol';
import { meanShare } from '@cloudtick/scenario/usage';
import { NO_HOST, speedOf } from '../machines/machines.ts';
import { nodeIdOf, type Request } from '../requests.ts';
import type { World } from '../world.ts';
import type { Attempt } from './attempts.ts';
import { profileOf, traitsOf } from './traits.ts';
import { usageKeyOf, usageOffsetOf } from './usage-offset.ts';

/** One row for each stretch that an instance runs on a node, and for each that never does. */
export class InstanceLog {
  readonly rows: Instances;
  /** The ledger's totals for each running request when it began, by id. */
  private readonly charged: Map<number, { energyKwh: number; cost: number }>;
  private readonly usageKey: number;

  constructor(
    state: State,
    private readonly world: World,
  ) {
    const whole = () => new Int32Array(0);
    const real = () => new Float64Array(0);
    this.usageKey = usageKeyOf(world);
    this.charged = state.keep('charged', () => new Map());
    this.rows = state.keep('rows', () => ({
      count: 0,
      task: whole(),
      instance: whole(),
      attempt: whole(),
      status: whole(),
      node: whole(),
      group: whole(),
      vm: whole(),
      host: whole(),
      submitMs: real(),
      startMs: real(),
      endMs: real(),
      cpuMillis: whole(),
      usedCpuMillis: whole(),
      usedMemoryMib: whole(),
      usedGpuMillis: whole(),
      usedDiskMib: whole(),
      energyKwh: world.occupancy?.ledger && real(),
      cost: world.occupancy?.ledger && real(),
    }));
  }

  began(request: Request): void {
    const totals = this.world.occupancy?.ledger?.book(request, 0, this.world.clock.nowMs);
    if (totals) this.charged.set(request.id, totals);
  }

  /** Call it while the request still holds its room. */
  ran(request: Request, { number, startMs, doneMs }: Attempt, status: InstanceStatus): void {
    const { rows } = this;
    const { clock, machines, occupancy } = this.world;
    const { node, runtimeMs } = request;
    const row = this.neverRan(request, status, request.instance);
    rows.attempt[row] = number;
    rows.node[row] = nodeIdOf(request);
    rows.startMs[row] = startMs;
    if (status !== InstanceStatus.RUNNING) rows.endMs[row] = clock.nowMs;
    if (node && (request.parts?.length ?? 1) === 1) {
      rows.group[row] = node.group;
      rows.vm[row] = machines.guestOf(node)?.vm ?? -1;
      rows.host[row] = machines.hostOf(node);
    }

    const profile = profileOf(request);
    const usageOffset = usageOffsetOf(request, this.usageKey);
    const from = doneMs / (runtimeMs || 1);
    const to = (doneMs + (clock.nowMs - startMs) * speedOf(request)) / (runtimeMs || 1);
    const cpuShare = profile ? meanShare(profile.cpu, usageOffset, from, to) : traitsOf(request).cpuShare;
    rows.usedCpuMillis[row] = 0.5 + request.cpuMillis * cpuShare;
    rows.usedMemoryMib[row] =
      0.5 + request.memoryMib * (profile ? meanShare(profile.memory, usageOffset, from, to) : 1);
    rows.usedGpuMillis[row] = 0.5 + request.gpuMillis * (profile ? meanShare(profile.gpu, usageOffset, from, to) : 1);
    rows.usedDiskMib[row] = 0.5 + request.diskMib * (profile ? meanShare(profile.disk, usageOffset, from, to) : 1);

    const after = occupancy?.ledger?.book(request, 0, clock.nowMs);
    const before = after && this.charged.get(request.id);
    if (!after || !before || !rows.energyKwh || !rows.cost) return;
    rows.energyKwh[row] = after.energyKwh - before.energyKwh;
    rows.cost[row] = after.cost - before.cost;
  }

  /** Returns the new row. */
  neverRan(request: Request, status: InstanceStatus, instance: number): number {
    const { rows } = this;
    const row = rows.count++;
    // Room that is never written to costs nothing, and each copy does.
    if (row === rows.task.length) reserve(rows, 4 * row + 1);
    rows.task[row] = request.owner;
    rows.instance[row] = instance;
    rows.status[row] = status;
    rows.node[row] = rows.group[row] = rows.vm[row] = -1;
    rows.host[row] = NO_HOST;
    rows.submitMs[row] = request.submitMs;
    rows.startMs[row] = rows.endMs[row] = Number.NaN;
    rows.cpuMillis[row] = request.cpuMillis;
    return row;
  }
}
