import { Ledger, NOWHERE } from '@cloudtick/capacity';
import {
  type Actor,
  type ActorContext,
  addressOf,
  type Body,
  type Changes,
  type Send,
  unexpected,
} from '@cloudtick/protocol';
import { ownKeys, policyNamed, schedulerBlock } from '@cloudtick/scenario';
import { Cluster } from './cluster.ts';
import type { PlacementDefinition, SchedulerDefinition, SchedulingPolicy } from './policy.ts';
import { RequestBook } from './request-book.ts';

export interface SchedulerRegistry {
  schedulers: readonly SchedulerDefinition[];
  placements: readonly PlacementDefinition[];
}

/** Answers each batch of changes from its datacenter with a batch of decisions. */
export class Scheduler implements Actor {
  private readonly ledger: Ledger;
  private readonly requests: RequestBook;
  private readonly cluster: Cluster;
  private readonly policy: SchedulingPolicy;
  /** Replicas and VMs that wait for room, oldest first. They go before any task. */
  private readonly unplaced: Set<number>;
  private readonly toDatacenter: Send;
  private readonly toCoordinator: Send;
  private readonly answer: Body;

  constructor({ spec, shard, state, channelTo }: ActorContext, registry: SchedulerRegistry) {
    const block = spec.scenario.scheduler;
    const placement = policyNamed(registry.placements, block.placement);
    const definition = policyNamed(registry.schedulers, block.policy);
    const ledger = new Ledger(state.part('ledger'));
    const requests = new RequestBook(state.part('requests'), ledger);
    const cluster = new Cluster(
      state.part('cluster'),
      ledger,
      requests,
      placement.create(ledger),
      placement.create(ledger),
    );
    const params = definition.params.parse(ownKeys(block, schedulerBlock));
    this.policy = definition.create(params, { cluster, requests, state: state.part('policy'), spec, shard });
    this.ledger = ledger;
    this.requests = requests;
    this.cluster = cluster;
    this.unplaced = state.keep('unplaced', () => new Set<number>());
    this.toDatacenter = channelTo(addressOf('datacenter', shard));
    this.toCoordinator = channelTo('coordinator');
    this.answer = { $case: 'decisions', value: cluster.decisions };
  }

  receive(body: Body): void {
    if (body.$case === 'changes') this.decide(body.value);
    else if (body.$case === 'finish') this.toCoordinator({ $case: 'report', value: { tracks: [] } });
    else unexpected(body, 'scheduler');
  }

  private decide({ nowMs, ended, nodes, submitted, scheduleTasks }: Changes): void {
    const { cluster, requests, policy, unplaced } = this;
    cluster.begin();
    for (let row = 0; row < ended.count; row++) this.end(ended.id[row]);
    if (nodes) cluster.setNodes(nodes);
    for (let row = 0; row < submitted.count; row++) {
      const request = requests.add(submitted, row);
      if (requests.isTask(request)) policy.enqueue(request);
      else unplaced.add(request);
    }
    if (unplaced.size > 0) {
      for (const request of unplaced) if (cluster.tryStart(request)) unplaced.delete(request);
    }
    if (scheduleTasks) policy.schedule(nowMs);
    this.toDatacenter(this.answer);
  }

  private end(request: number): void {
    if (this.ledger.nodeOf(request) === NOWHERE) {
      this.unplaced.delete(request);
      return;
    }
    if (this.requests.isTask(request)) this.policy.ended?.(request);
    this.cluster.release(request);
  }
}
