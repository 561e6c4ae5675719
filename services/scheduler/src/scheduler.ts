import { checkBooks, readResources } from '@cloudtick/capacity';
import { unboxed } from '@cloudtick/kernel';
import {
  type Actor,
  type ActorContext,
  addressOf,
  type Body,
  type Changes,
  DEFAULT_TAGS,
  hasTags,
  type Ids,
  type Requests,
  readTags,
  type Send,
  unexpected,
} from '@cloudtick/protocol';
import { assemble, type SchedulerRegistry } from './assemble.ts';
import type { Cluster } from './cluster.ts';
import type { SchedulingPolicy } from './policy.ts';
import type { QosMeter } from './qos/meter.ts';
import { blankRequest, isTask, type Request } from './records.ts';

/** Answers each batch of changes from its datacenter with a batch of decisions. */
export class Scheduler implements Actor {
  private readonly requests: Request[];
  private readonly cluster: Cluster;
  private readonly policy: SchedulingPolicy;
  private readonly meter: QosMeter | undefined;
  /** Replicas and VMs that wait for room, oldest first. They go before any task. */
  private readonly unplaced: Set<Request>;
  private readonly toDatacenter: Send;
  private readonly toCoordinator: Send;
  private readonly answer: Body;

  constructor(context: ActorContext, registry: SchedulerRegistry) {
    const { shard, state, channelTo } = context;
    this.requests = state.keep('requests', (): Request[] => []);
    const { cluster, policy, meter } = assemble(context, registry, this.requests);
    this.cluster = cluster;
    this.policy = policy;
    this.meter = meter;
    this.unplaced = state.keep('unplaced', () => new Set<Request>());
    this.toDatacenter = channelTo(addressOf('datacenter', shard));
    this.toCoordinator = channelTo('coordinator');
    this.answer = { $case: 'decisions', value: cluster.decisions };
  }

  readonly receive = (body: Body): void => {
    if (body.$case === 'changes') this.decide(body.value);
    else if (body.$case === 'finish') this.report(body.value.endMs);
    else unexpected(body, 'scheduler');
  };

  private report(endMs: number): void {
    const summaryJson = this.meter && JSON.stringify({ qos: this.meter.summary(endMs) });
    this.toCoordinator({ $case: 'report', value: { tracks: [], summaryJson } });
  }

  private readonly decide = ({ nowMs, ended, nodes, submitted, scheduleTasks }: Changes): void => {
    const { cluster, policy, unplaced } = this;
    cluster.begin(nowMs);
    this.leave(ended);
    if (nodes !== undefined) cluster.setNodes(nodes);
    this.enter(submitted);
    if (unplaced.size > 0) this.placeOthers();
    if (scheduleTasks) policy.schedule(nowMs);
    this.toDatacenter(this.answer);
  };

  private placeOthers(): void {
    for (const request of this.unplaced) if (this.cluster.tryStart(request)) this.unplaced.delete(request);
  }

  private readonly enter = (submitted: Requests): void => {
    const { requests } = this;
    const isTagged = hasTags(submitted);
    for (let row = 0; row < submitted.count; row++) {
      const id = submitted.id[row];
      while (requests.length <= id) requests.push(blankRequest(requests.length));
      const request = requests[id];
      readResources(submitted, row, request);
      request.kind = submitted.kind[row];
      request.submitMs = unboxed(submitted.submitMs[row]);
      request.estimateMs = unboxed(submitted.estimateMs[row]);
      request.tags = isTagged ? readTags(submitted, row) : DEFAULT_TAGS;
      if (isTask(request)) this.policy.enqueue(request);
      else this.unplaced.add(request);
    }
  };

  private readonly leave = ({ count, id }: Ids): void => {
    const { requests, cluster, policy } = this;
    checkBooks(requests, id, count);
    if (policy.ended !== undefined) {
      for (let row = 0; row < count; row++) if (isTask(requests[id[row]])) policy.ended(requests[id[row]]);
    }
    for (let row = 0; row < count; row++) {
      const request = requests[id[row]];
      if (!isTask(request)) this.unplaced.delete(request);
      cluster.release(request);
    }
  };
}
