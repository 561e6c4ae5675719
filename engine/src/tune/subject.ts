import { InputError, SECOND_MS, suggest } from '@cloudtick/kernel';
import {
  behaviorOf,
  CONTROLLER_DEFAULTS,
  type HpaParams,
  isFrozenBySaturation,
  loadMetric,
  metricsOf,
  signalOf,
} from '@cloudtick/scaler';
import {
  demandKey,
  formatDuration,
  LIMITS,
  ownKeys,
  policyNamed,
  roundUp,
  type ScenarioSource,
  scalerBlock,
} from '@cloudtick/scenario';
import { type PrepareOptions, prepareRun } from '../prepare/prepare.ts';
import { AXES, minimumAxis, type Setting } from './axes.ts';

/** A manifest's minimum may be lowered, but not below this: one replica alone is no service. */
const LEAST_AVAILABLE = 2;
/** A maximum that is raised leaves this much room above the peak. */
const HEADROOM = 1.5;

export type Subject = Awaited<ReturnType<typeof readSubject>>;

/** The service that is tuned, as it stands in `source`. */
export async function readSubject(source: ScenarioSource, name: string | undefined, options: PrepareOptions) {
  const run = await prepareRun(source, options);
  const { scenario, targets } = run.setup.spec;
  const names = scenario.services.map((service) => service.name);
  if (names.length === 0) throw new InputError(source.name, 'has no service to tune');
  if (name === undefined && names.length > 1) {
    throw new InputError(
      source.name,
      'has several services',
      `Choose one with --service: ${names.slice(0, 20).join(', ')}.`,
    );
  }
  const index = name === undefined ? 0 : names.indexOf(name);
  if (index < 0) throw new InputError('--service', `"${name}" is not known`, suggest(String(name), names));
  const service = scenario.services[index];
  const { policy } = service.scaler;
  const params = policyNamed(run.catalog.scalers, policy).params.parse(ownKeys(service.scaler, scalerBlock));
  return {
    run,
    source,
    index,
    service,
    policy,
    params,
    target: targets[index],
    demand: run.setup.series[demandKey(index)],
  };
}

export function withSetting({ index }: Subject, source: ScenarioSource, setting: Setting): ScenarioSource {
  return Object.entries(setting).reduce(
    (each, [key, value]) => each.with(`services.${index}.${key}`, value, 'tune'),
    source,
  );
}

/** What to vary, and what to change in every trial. Bounds that the scenario itself states are never widened. */
export function planSearch(subject: Subject, splitMs: number, maxOverload: number) {
  const { source, index, policy, params, target, demand } = subject;
  if (!Object.hasOwn(AXES, policy)) {
    const choices = `Choose one of these with --scaler: ${Object.keys(AXES).join(', ')}.`;
    throw source.error(
      ['services', index, 'scaler', 'policy'],
      `"${policy}" has no settings that can be searched`,
      choices,
    );
  }
  const isStated = (bound: string) => source.has(['services', index, 'replicas', bound]);
  const beyond = beyondMaximum(subject, splitMs);
  const max =
    beyond.share > maxOverload / 2 && !isStated('max')
      ? roundUp((HEADROOM * beyond.peak) / target.capacity)
      : target.max;
  if (max > LIMITS.replicas) {
    throw source.error(
      ['services', index, 'demand'],
      `its peak would need a maximum past the limit of ${LIMITS.replicas} replicas`,
      "Check the series' unit, and what one replica serves.",
    );
  }
  const lowest = isStated('min') ? target.min : Math.min(target.min, LEAST_AVAILABLE);
  // Kubernetes refuses an HPA whose minimum is 0.
  const least = policy === 'hpa' ? Math.max(1, lowest) : lowest;
  const minimums = minimumAxis(demand, splitMs, target.capacity, least, max);
  const own = AXES[policy](params, subject).filter((axis) => axis.length > 0);
  return {
    // A forecast does what a minimum would, and each of its trials is slow.
    axes: policy === 'predictive' ? own : [...own, minimums],
    always: (max === target.max ? {} : { 'replicas.max': max }) as Setting,
    least,
    isCappedByMaximum: beyond.share > maxOverload && max === target.max,
  };
}

export function isFrozen(subject: Subject): boolean {
  const params: HpaParams = subject.params;
  return (
    hasHpaMetrics(subject) && metricsOf(params, subject).some((metric) => isFrozenBySaturation(metric, params, subject))
  );
}

/** What `keys` stand at, including those that a manifest gives in its own way. */
export function presentValues(subject: Subject, keys: string[]): Setting {
  const implied: Setting = {};
  if (hasHpaMetrics(subject)) {
    const metrics = metricsOf(subject.params, subject);
    const { metric, type, target } = metrics[loadMetric(metrics)];
    const seconds = behaviorOf(subject.params)?.scaleDown?.stabilizationWindowSeconds;
    implied['scaler.target'] = Number(
      (target / (type === 'Utilization' ? 100 : signalOf(subject, metric).full)).toPrecision(3),
    );
    implied['scaler.scaleDownWindow'] = formatDuration(
      seconds === undefined ? CONTROLLER_DEFAULTS.downscaleWindowMs : seconds * SECOND_MS,
    );
  }
  const written = (key: string) =>
    key.split('.').reduce((node, part) => Object(node)[part], subject.service as unknown);
  return Object.fromEntries(keys.map((key) => [key, (written(key) as string | number | undefined) ?? implied[key]]));
}

function hasHpaMetrics({ policy, params }: Subject): boolean {
  return (policy === 'hpa' || policy === 'keda') && (params as HpaParams).metrics?.length !== 0;
}

/** The peak of the earlier part, and the share of its demand that even the most replicas could not serve. */
function beyondMaximum({ demand: { count, timeMs, value }, target }: Subject, splitMs: number) {
  let peak = 0;
  let total = 0;
  let beyond = 0;
  for (let row = 0; row < count && timeMs[row] < splitMs; row++) {
    peak = Math.max(peak, value[row]);
    total += value[row];
    if (value[row] > target.max * target.capacity) beyond += value[row];
  }
  return { peak, share: total > 0 ? beyond / total : 0 };
}
