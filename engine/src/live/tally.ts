import type { ActionOutcome, Handover } from '@cloudtick/datacenter/providers';
import { bucketsFor, Gauge, HOUR_MS, SECOND_MS, State } from '@cloudtick/kernel';
import type { Reading } from '@cloudtick/protocol/provider';
import { formatNumber, formatSeconds, type Line, type Section } from '@cloudtick/results';
import type { Target } from '@cloudtick/scenario';

export type LiveServiceSummary = ReturnType<Tally['summary']>;

/** What became of one live service, in memory that does not grow. */
export class Tally {
  private readonly actions = { reported: 0, applied: 0, held: 0, failed: 0 };
  private readonly gauges = { demand: gauge(), ready: gauge(), wanted: gauge() };
  private ticks = 0;
  private ticksWithoutDemand = 0;
  private replicaMs = 0;
  private elapsedMs = 0;
  private replicas: number;

  constructor(
    private readonly target: Target,
    private readonly description: string,
    private readonly handover: Handover,
  ) {
    this.replicas = handover.replicas;
  }

  addReading({ timeMs, demand, replicas = this.replicas, ready }: Reading): void {
    const { gauges, target, elapsedMs } = this;
    this.ticks++;
    if (demand === undefined) this.ticksWithoutDemand++;
    gauges.demand.set(elapsedMs, demand ?? Number.NaN);
    gauges.ready.set(elapsedMs, (ready ?? Number.NaN) * target.capacity);
    this.elapsedMs = timeMs - this.handover.timeMs;
    this.replicaMs += replicas * (this.elapsedMs - elapsedMs);
    this.replicas = replicas;
    this.addWish(replicas);
  }

  addWish(replicas: number): void {
    this.gauges.wanted.set(this.elapsedMs, replicas * this.target.capacity);
  }

  addAction(outcome: ActionOutcome): void {
    if (outcome !== 'attempted') this.actions[outcome]++;
  }

  summary() {
    const { ticks, ticksWithoutDemand, replicas, actions } = this;
    const { name, scaler } = this.target;
    const times = { liveSeconds: this.elapsedMs / SECOND_MS, replicaHours: this.replicaMs / HOUR_MS };
    return {
      name,
      target: this.description,
      policy: scaler.policy,
      ...times,
      ticks,
      ticksWithoutDemand,
      replicas,
      actions,
    };
  }

  section(): Section {
    const { name, target, policy, liveSeconds, replicaHours, ticks, ticksWithoutDemand, actions } = this.summary();
    const { gauges, elapsedMs: endMs } = this;
    const line = (label: string, role: Line['role'], values: Gauge): Line => {
      const { bucketMs, max } = values.finish(endMs);
      return {
        name: label,
        role,
        stepMs: bucketMs,
        values: Array.from(max, (value) => (Number.isNaN(value) ? null : value)),
      };
    };
    const lines = [
      line('Demand', 'demand', gauges.demand),
      line('Ready capacity', 'capacity', gauges.ready),
      { ...line('Wanted by the policy', 'forecast', gauges.wanted), dashed: true },
    ];
    const originMs = this.target.originMs + this.handover.timeMs;
    return {
      title: `Service ${name} (${policy})`,
      facts: [
        ['Target', target],
        ['Watched', `${formatSeconds(liveSeconds)}; ${ticksWithoutDemand} of ${ticks} ticks had no demand`],
        ['Replica-hours', formatNumber(replicaHours)],
        [
          'Changes',
          Object.entries(actions)
            .map(([outcome, count]) => `${count} ${outcome}`)
            .join(', '),
        ],
      ],
      charts:
        endMs > 0
          ? [{ kind: 'time', title: 'Demand and capacity', unit: this.target.unit, originMs, endMs, lines }]
          : [],
    };
  }
}

function gauge(): Gauge {
  return new Gauge(new State(), bucketsFor(1));
}
