// The replica count that one metric asks for. The order of the arithmetic is upstream's, because
// it shows: 25 pods at 14% against 50% give 8.

/** Pods that are alike. Amounts are for each pod, in thousandths. */
export interface Pods {
  count: number;
  phase: 'Pending' | 'Running' | 'Failed' | 'Succeeded' | 'Unknown';
  deleting: boolean;
  ready: boolean;
  ageMs: number;
  sinceReadinessChangedMs: number;
  request: number;
  /** NaN where the metric has no sample of them. */
  value: number;
}

/** One metric as the controller fetched it. */
export interface Reading {
  type: 'Utilization' | 'AverageValue' | 'Value';
  /** In percent for a utilisation, and otherwise in thousandths. */
  target: number;
  pods: Pods[];
  /** Of an Object or External metric, whose pods have no values; NaN if it could not be fetched. */
  value?: number;
  /** Of CPU only: how long ago the samples' window began. */
  cpuSampledFromMs?: number;
}

export interface Calculator {
  toleranceUp: number;
  toleranceDown: number;
  cpuInitialisationMs: number;
  readinessDelayMs: number;
}

export interface Proposal {
  replicas: number;
  /** The metric over its target. */
  ratio: number;
  /** What the ratio alone would ask for. */
  wanted: number;
  heldBy?: 'tolerance' | 'starting pods';
}

/** Undefined if the metric cannot be had. `current` is the count asked for, and `observed` the count that exists. */
export function propose(reading: Reading, current: number, observed: number, rules: Calculator): Proposal | undefined {
  const { value, target, type, pods } = reading;
  if (value === undefined) return proposeFromPods(reading, current, rules);
  if (Number.isNaN(value)) return undefined;
  if (type === 'AverageValue') return settle(value / (target * observed), Math.ceil(value / target), observed, rules);
  const ratio = value / target;
  if (current === 0) return { replicas: Math.ceil(ratio), ratio, wanted: Math.ceil(ratio) };
  let ready = 0;
  for (const group of pods) if (group.phase === 'Running' && group.ready) ready += group.count;
  return settle(ratio, Math.ceil(ratio * ready), current, rules);
}

function proposeFromPods(reading: Reading, current: number, rules: Calculator): Proposal | undefined {
  const { type, target, pods } = reading;
  const isUtilisation = type === 'Utilization';
  // A weight is what the sum of values is divided by: requests for a utilisation, and otherwise pods.
  let sampled = 0;
  let sampledWeight = 0;
  let total = 0;
  let unready = 0;
  let unreadyWeight = 0;
  let missing = 0;
  let missingWeight = 0;
  let missingAtFullLoad = 0;
  for (const group of pods) {
    const { count, phase, request, value } = group;
    if (count === 0 || group.deleting || phase === 'Failed') continue;
    const weight = isUtilisation ? count * request : count;
    const hasSample = !Number.isNaN(value);
    if (phase === 'Pending' || (hasSample && isWarmingUp(group, reading, rules))) {
      unready += count;
      unreadyWeight += weight;
    } else if (hasSample) {
      sampled += count;
      sampledWeight += weight;
      total += count * value;
    } else {
      missing += count;
      missingWeight += weight;
      missingAtFullLoad += count * (isUtilisation ? Math.floor((request * Math.max(100, target)) / 100) : target);
    }
  }
  if (sampled === 0 || !(sampledWeight > 0)) return undefined;

  const scale = isUtilisation ? 100 : 1;
  const ratio = wholePart((total * scale) / sampledWeight) / target;
  const wanted = Math.ceil(ratio * sampled);
  const countsUnready = unready > 0 && ratio > 1;
  if ((!countsUnready && missing === 0) || ratio === 1) return settle(ratio, wanted, current, rules);

  // Pods that say nothing count as whatever argues most against the change.
  const weight = sampledWeight + missingWeight + (countsUnready ? unreadyWeight : 0);
  const damped = wholePart(((total + (ratio < 1 ? missingAtFullLoad : 0)) * scale) / weight) / target;
  const replicas = Math.ceil(damped * (sampled + missing + (countsUnready ? unready : 0)));
  const turnsRound = ratio < 1 ? damped > 1 || replicas > current : damped < 1 || replicas < current;
  if (!turnsRound && !isWithinTolerance(damped, rules)) return { replicas, ratio, wanted };
  return { replicas: current, ratio, wanted, heldBy: isWithinTolerance(ratio, rules) ? 'tolerance' : 'starting pods' };
}

/** The CPU that a pod burns while it starts says nothing of its load. */
function isWarmingUp(pods: Pods, { cpuSampledFromMs }: Reading, rules: Calculator): boolean {
  if (cpuSampledFromMs === undefined) return false;
  const { ready, ageMs, sinceReadinessChangedMs } = pods;
  if (ageMs < rules.cpuInitialisationMs) return !ready || sinceReadinessChangedMs < cpuSampledFromMs;
  const wasNeverReady = ageMs - sinceReadinessChangedMs < rules.readinessDelayMs;
  return !ready && wasNeverReady;
}

function settle(ratio: number, wanted: number, current: number, rules: Calculator): Proposal {
  const isHeld = wanted !== current && isWithinTolerance(ratio, rules);
  return { replicas: isHeld ? current : wanted, ratio, wanted, heldBy: isHeld ? 'tolerance' : undefined };
}

function isWithinTolerance(ratio: number, { toleranceUp, toleranceDown }: Calculator): boolean {
  return 1 - toleranceDown <= ratio && ratio <= 1 + toleranceUp;
}

/** Upstream divides integers. A simulated load is a fraction, whose rounding error must not cost a whole unit. */
function wholePart(amount: number): number {
  return Math.floor(amount + Math.min(1e-4, amount * 1e-10));
}
