import { SECOND_MS, type State } from '@cloudtick/kernel';
import type { Decision } from '../../policy.ts';
import { WindowPeak } from '../../window-peak.ts';
import { type Calculator, type Proposal, propose, type Reading } from './proposal.ts';
import type { Behavior, RatePolicy } from './spec.ts';

/** The flags of kube-controller-manager, at their defaults. */
export const CONTROLLER_DEFAULTS = {
  tolerance: 0.1,
  downscaleWindowMs: 300_000,
  cpuInitialisationMs: 300_000,
  readinessDelayMs: 30_000,
};

const DOUBLE: RatePolicy = { type: 'Percent', value: 100, periodSeconds: 15 };
const DEFAULT_POLICIES: Record<keyof Behavior, RatePolicy[]> = {
  scaleUp: [{ type: 'Pods', value: 4, periodSeconds: 15 }, DOUBLE],
  scaleDown: [DOUBLE],
};

export interface HpaSpec {
  min: number;
  max: number;
  /** Having none is not the same as having one that is all defaults. */
  behavior?: Behavior;
}

/** The reconcile loop of the Kubernetes HorizontalPodAutoscaler, for one autoscaler. */
export class HpaController {
  private readonly calculator: Calculator;
  private readonly highest: WindowPeak;
  /** Of the recommendations' negatives. */
  private readonly lowest: WindowPeak;
  private readonly longestPeriodMs: number;
  private readonly memory;

  constructor(
    state: State,
    private readonly spec: HpaSpec,
    flags = CONTROLLER_DEFAULTS,
  ) {
    const { scaleUp = {}, scaleDown = {} } = spec.behavior ?? {};
    this.calculator = {
      toleranceUp: Number(scaleUp.tolerance ?? flags.tolerance),
      toleranceDown: Number(scaleDown.tolerance ?? flags.tolerance),
      cpuInitialisationMs: flags.cpuInitialisationMs,
      readinessDelayMs: flags.readinessDelayMs,
    };
    const downMs = (scaleDown.stabilizationWindowSeconds ?? flags.downscaleWindowMs / SECOND_MS) * SECOND_MS;
    // Only without a behavior does a recommendation still count when it is exactly one window old.
    this.highest = new WindowPeak(state.part('highest'), spec.behavior ? downMs : downMs + 1);
    this.lowest = new WindowPeak(state.part('lowest'), (scaleUp.stabilizationWindowSeconds ?? 0) * SECOND_MS);
    const policies = [...this.policies('scaleUp'), ...this.policies('scaleDown')];
    this.longestPeriodMs = Math.max(...policies.map(({ periodSeconds }) => periodSeconds)) * SECOND_MS;
    this.memory = state.keep('memory', () => ({ seen: false, events: [] as { timeMs: number; change: number }[] }));
  }

  /** `current` is the count that the workload asks for, and `observed` the count that it has. */
  reconcile(nowMs: number, readings: readonly Reading[], current: number, observed = current): Decision {
    const { min, max } = this.spec;
    if (!this.memory.seen) this.recommend(nowMs, current, current);
    if (current === 0 && min > 0) return { replicas: 0, reason: 'switched off at zero replicas' };
    const decision =
      current < min || current > max
        ? { replicas: Math.max(min, Math.min(max, current)), reason: 'outside its bounds' }
        : this.followMetrics(nowMs, readings, current, observed);
    if (decision.replicas !== current) this.scaled(nowMs, decision.replicas - current);
    return decision;
  }

  /** Remembers a recommendation, and returns what the stabilisation windows make of it. */
  recommend(nowMs: number, replicas: number, current: number): number {
    this.memory.seen = true;
    const highest = this.highest.add(nowMs, replicas);
    if (!this.spec.behavior) return highest;
    return Math.min(highest, Math.max(current, 0 - this.lowest.add(nowMs, 0 - replicas)));
  }

  /** Remembers a change, for the rate limits. */
  scaled(nowMs: number, change: number): void {
    const { events } = this.memory;
    while (events.length > 0 && events[0].timeMs <= nowMs - this.longestPeriodMs) events.shift();
    events.push({ timeMs: nowMs, change });
  }

  private followMetrics(nowMs: number, readings: readonly Reading[], current: number, observed: number): Decision {
    let largest: Proposal | undefined;
    let metric = 0;
    let anyFailed = false;
    for (let index = 0; index < readings.length; index++) {
      const proposal = propose(readings[index], current, observed, this.calculator);
      if (!proposal) anyFailed = true;
      else if (!largest || proposal.replicas > largest.replicas) {
        largest = proposal;
        metric = index;
      }
    }
    if (!largest || (anyFailed && largest.replicas < current))
      return { replicas: current, reason: 'a metric is missing' };

    const { min, max } = this.spec;
    const proposed = largest.replicas;
    const stabilised = this.recommend(nowMs, proposed, current);
    const limited = this.limitRate(nowMs, stabilised, current);
    const replicas = Math.max(min, Math.min(max, limited));
    let reason: string;
    if (replicas !== limited) reason = replicas < limited ? 'held at the maximum' : 'held at the minimum';
    else if (limited !== stabilised)
      reason = limited < stabilised ? 'held by the scale-up limit' : 'held by the scale-down limit';
    else if (stabilised !== proposed)
      reason = stabilised < proposed ? 'held by the scale-up window' : 'held by the scale-down window';
    else if (replicas !== current) reason = replicas > current ? 'above target' : 'below target';
    else if (largest.heldBy)
      reason = largest.heldBy === 'tolerance' ? 'held by tolerance' : 'waiting for starting pods';
    else reason = 'on target';
    const inputs = inputsOf(readings[metric], largest);
    if (readings.length > 1) inputs.metricIndex = metric;
    return { replicas, reason, inputs };
  }

  private limitRate(nowMs: number, wanted: number, current: number): number {
    const { behavior } = this.spec;
    if (wanted === current) return wanted;
    if (!behavior) return Math.min(wanted, Math.max(2 * current, 4));
    const direction = wanted > current ? 'scaleUp' : 'scaleDown';
    const select = behavior[direction]?.selectPolicy ?? 'Max';
    if (select === 'Disabled') return current;
    const steps = this.policies(direction).map(({ type, value, periodSeconds }) => {
      let start = current;
      for (const { timeMs, change } of this.memory.events)
        if (timeMs > nowMs - periodSeconds * SECOND_MS) start -= change;
      if (direction === 'scaleUp')
        return (type === 'Pods' ? start + value : Math.ceil(start * (1 + value / 100))) - current;
      return current - (type === 'Pods' ? start - value : Math.trunc(start * (1 - value / 100)));
    });
    const allowed = Math.max(0, select === 'Max' ? Math.max(...steps) : Math.min(...steps));
    return Math.max(current - allowed, Math.min(current + allowed, wanted));
  }

  private policies(direction: keyof Behavior): RatePolicy[] {
    return this.spec.behavior?.[direction]?.policies ?? DEFAULT_POLICIES[direction];
  }
}

/** The figures of the metric that decided, in a scenario's units. */
function inputsOf({ type, target }: Reading, { ratio, wanted }: Proposal): Record<string, number> {
  // An average over no replicas has no value.
  if (!Number.isFinite(ratio)) return { wanted };
  const measured = Math.round(ratio * target);
  return type === 'Utilization'
    ? { utilisation: measured / 100, target: target / 100, wanted }
    : { value: measured / 1000, target: target / 1000, wanted };
}
