import { NEVER, reserve, WEEK_MS } from '@cloudtick/kernel';
import {
  type ActorContext,
  type Command,
  type DatacenterReport,
  RequestKind,
  type TargetReadings,
  type Track,
} from '@cloudtick/protocol';
import type { NodeView } from '@cloudtick/protocol/pools';
import type { Tenant } from '../decisions.ts';
import type { Node } from '../machines/machines.ts';
import { tidy } from '../machines/meter.ts';
import type { Occupancy } from '../machines/occupancy.ts';
import type { Request } from '../requests.ts';
import type { World } from '../world.ts';
import { Consolidation } from './consolidation.ts';
import { Faults } from './faults.ts';
import { nodeView } from './node-view.ts';
import { Pool } from './pool.ts';
import { ResourcePool } from './resource-pool.ts';
import { Vms } from './vms.ts';

/** A repair hardly ever takes this many times its mean. */
const LONGEST_REPAIRS = 30;

/** All that happens to a datacenter's machines: faults, VMs and their migration. It is the tenant of VM requests. */
export class Site implements Tenant {
  /** Whether a scaler sizes any of its pools. */
  readonly isScaled: boolean;
  private readonly pools: Pool[];
  private readonly vms: Vms;
  private readonly faults: Faults;
  private readonly consolidation: Consolidation | undefined;
  private readonly resourcePool: ResourcePool;
  private readonly patienceMs: number;
  private readonly status;
  /** A cache, made again whenever anything in it has changed. */
  private view: NodeView | undefined;

  constructor(
    { state: root, spec, shard }: ActorContext,
    private readonly world: World,
    private readonly occupancy: Occupancy,
    jobs: Tenant,
    services: Tenant,
  ) {
    const state = root.part('site');
    const { scenario } = spec;
    const { hosts, vms, migration } = world.datacenter;
    const tenantOf = ({ kind }: Request) =>
      kind === RequestKind.VM ? this : kind === RequestKind.REPLICA ? services : jobs;
    const evictAll = (host: Node) => {
      for (const resident of [...occupancy.residentsOf(host)]) tenantOf(resident).evict(resident);
    };
    const earlierPools = scenario.datacenters.slice(0, shard).flatMap((each) => each.vms).length;
    this.pools = vms.map((config, index) => {
      const group = hosts.length + index;
      const target = scenario.services.length + earlierPools + index;
      return new Pool(state.part(index), config, group, target, occupancy.books.loads[group], spec);
    });
    this.isScaled = this.pools.some(({ isScaled }) => isScaled);
    this.vms = new Vms(state.part('vms'), world, occupancy, this.pools, tenantOf);
    this.faults = new Faults(state.part('faults'), world, occupancy, evictAll);
    this.consolidation = migration && new Consolidation(state.part('moves'), world, occupancy, this.vms, migration);
    this.resourcePool = new ResourcePool(state.part('pool'), world.datacenter, occupancy, scenario.datacenters.length);
    this.status = state.keep('status', () => ({ closed: false }));
    const delays = [
      ...vms.map(({ startup }) => startup),
      ...hosts.map(({ failures }) => LONGEST_REPAIRS * (failures?.repair ?? 0)),
      scenario.scheduler.interval ?? 0,
    ];
    this.patienceMs = WEEK_MS + delays.reduce((longest, ms) => Math.max(longest, ms));
  }

  get nextMs(): number {
    return Math.min(this.faults.nextMs, this.vms.nextMs, this.consolidation?.nextMs ?? NEVER);
  }

  open(): void {
    for (let host = 0; host < this.world.machines.hostCount; host++) this.occupancy.power.spare(host, 0);
    this.faults.open();
    for (const pool of this.pools) this.vms.scaleTo(pool, pool.config.count);
  }

  updateDue(nowMs: number): void {
    this.faults.updateDue(nowMs);
    this.vms.updateDue(nowMs);
    this.consolidation?.updateDue(nowMs);
  }

  /** Accounts for the time up to `nowMs`, before anything changes there. */
  advanceTo(nowMs: number): void {
    this.occupancy.power.advanceTo(nowMs);
    this.resourcePool.advanceTo(nowMs);
    for (const pool of this.pools) pool.advanceTo(nowMs);
  }

  /**
   * Whether nothing has run for so long that what still waits is taken never to start. Faults and scalers go
   * on for ever, so without this such a run would too.
   */
  hasStalled(nowMs: number): boolean {
    const { runningTasks, lastWorkMs } = this.occupancy.books;
    return this.status.closed || (runningTasks === 0 && nowMs - lastWorkMs > this.patienceMs);
  }

  /** The work here has ended. While other datacenters go on, scaled pools stay at their least. */
  close(): void {
    if (this.status.closed) return;
    this.status.closed = true;
    for (const pool of this.pools) if (pool.isScaled) this.vms.scaleTo(pool, pool.config.min ?? 0);
  }

  /** False if the command is not for a pool. */
  execute({ target, replicas, vms }: Command): boolean {
    const pool = this.pools.find((each) => each.target === target);
    if (!pool) return false;
    const { books } = pool;
    if (this.status.closed || replicas === books.members.size) return true;
    books[replicas > books.members.size ? 'scaleUps' : 'scaleDowns']++;
    this.vms.scaleTo(pool, replicas, vms?.ids);
    return true;
  }

  started(request: Request): void {
    this.ownerOf(request).started(request);
  }

  move(request: Request, relocate: () => void): void {
    this.ownerOf(request).move(request, relocate);
  }

  evict(request: Request): void {
    this.ownerOf(request).evict(request);
  }

  /** The services' readings, with a row added for each pool. */
  read(nowMs: number, services: TargetReadings): TargetReadings {
    if (this.pools.length === 0) return services;
    const readings = { ...services, count: services.count + this.pools.length };
    reserve(readings, readings.count);
    for (const [index, pool] of this.pools.entries()) pool.read(nowMs, readings, services.count + index);
    return readings;
  }

  nodeView(): NodeView | undefined {
    const { pools, occupancy } = this;
    if (!occupancy.books.waiting) return undefined;
    if (this.view?.version !== occupancy.books.version) this.view = nodeView(pools, occupancy);
    return this.view;
  }

  /** What the VMs have cost by then. */
  costAt(nowMs: number): number {
    return this.pools.reduce((sum, pool) => sum + pool.costAt(nowMs), 0);
  }

  finish(endMs: number): { report: Partial<DatacenterReport>; tracks: Track[] } {
    const { world, pools } = this;
    const finished = pools.map((pool) => pool.finish(endMs));
    const { uses, tracks } = this.resourcePool.finish(world.name, endMs);
    const report: Partial<DatacenterReport> = {
      pools: finished.map(({ report }) => ({ ...report, cost: report.cost && tidy(report.cost) })),
      resources: uses,
      hostFailures: world.datacenter.hosts.some(({ failures }) => failures) ? this.faults.failures : undefined,
      migrations: this.consolidation?.migrations,
    };
    const cloudTotal = pools.reduce((sum, pool) => sum + pool.capacityTotal, 0);
    if (world.machines.hostCount === 0 && cloudTotal > 0) report.cpuUtilisation = world.meter.busyTotal / cloudTotal;
    return { report, tracks: [...tracks, ...finished.flatMap((each) => each.tracks)] };
  }

  private ownerOf(request: Request): Tenant {
    return this.consolidation?.owns(request) ? this.consolidation : this.vms;
  }
}
