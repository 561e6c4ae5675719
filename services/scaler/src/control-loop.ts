import { HOUR_MS, NEVER, RunError } from '@cloudtick/kernel';
import type { ActorContext, Forecast, Observation, ScalingDecision } from '@cloudtick/protocol';
import { demandKey, ownKeys, type Service, scalerBlock, type Target } from '@cloudtick/scenario';
import type { Decision, Metrics, ScalerDefinition, ScalingPolicy } from './policy.ts';
import { Sensor } from './sensor.ts';

/** Between two actions, the same reason for holding is logged no more often than this. */
const REPEAT_HOLD_MS = HOUR_MS;

/** One target and its policy: gives the policy its metrics, and makes its wish a bounded decision. */
export class ControlLoop {
  private readonly target: Target;
  private readonly policy: ScalingPolicy;
  private readonly sensor: Sensor;
  private readonly log;

  constructor(
    { spec, series, state: root }: ActorContext,
    private readonly index: number,
    definition: ScalerDefinition,
  ) {
    const state = root.part(index);
    const target = spec.targets[index];
    const service: Service | undefined = spec.scenario.services[index];
    const tickMs = spec.scenario.tick;
    const delayMs = definition.seesFuture ? 0 : (service?.metricDelay ?? 0);
    this.target = target;
    this.policy = definition.create(definition.params.parse(ownKeys(target.scaler, scalerBlock)), {
      target,
      index,
      service,
      delayMs,
      saturates: service !== undefined && target.unit === 'cores',
      future: definition.seesFuture ? series[demandKey(index)] : undefined,
      tickMs,
      state: state.part('policy'),
    });
    const namedCount = Object.keys(service?.metrics ?? {}).length;
    this.sensor = new Sensor(state.part('sensor'), this.policy.periodMs ?? tickMs, delayMs, namedCount);
    this.log = state.keep('log', () => ({ reason: '', bound: 0, heldAtMs: new Map<string, number>() }));
  }

  get wakeMs(): number {
    const { wakeMs } = this.sensor;
    return wakeMs < this.target.endMs ? wakeMs : NEVER;
  }

  takeForecast(forecast: Forecast): void {
    this.sensor.takeForecast(forecast);
  }

  /** Returns a decision if there is one worth logging. */
  wake(nowMs: number, { targets, nodes }: Observation, row: number): ScalingDecision | undefined {
    const metrics = this.sensor.read(nowMs, targets, row);
    if (!metrics) return undefined;
    metrics.nodes = nodes;
    return this.record(metrics, this.policy.decide(metrics));
  }

  private record({ nowMs, replicas: from }: Metrics, decision: Decision): ScalingDecision | undefined {
    const { target, log } = this;
    const { replicas: wanted, reason: cause } = decision;
    if (!Number.isInteger(wanted) && wanted !== Infinity) {
      throw new RunError(`The scaler "${target.scaler.policy}" asked for ${wanted} replicas of ${target.name}.`);
    }
    const to = Math.max(target.min, Math.min(target.max, wanted));
    const bound = Math.sign(to - wanted);
    if (to === from && cause === log.reason && bound === log.bound) return undefined;
    const reason = bound === 0 ? cause : `${cause}; held at the ${bound < 0 ? 'maximum' : 'minimum'}`;
    if (to !== from) {
      if (log.heldAtMs.size > 0) log.heldAtMs.clear();
    } else if (nowMs < (log.heldAtMs.get(reason) ?? -Infinity) + REPEAT_HOLD_MS) return undefined;
    else log.heldAtMs.set(reason, nowMs);
    log.reason = cause;
    log.bound = bound;
    const { inputs = {}, vms } = decision;
    const logged = { timeMs: nowMs, target: this.index, from, to, reason, inputs };
    return vms ? { ...logged, vms: { ids: vms } } : logged;
  }
}
