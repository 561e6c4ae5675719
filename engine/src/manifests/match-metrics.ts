import type { HpaMetric } from '@cloudtick/scaler';
import type { Service, Target } from '@cloudtick/scenario';
import type { WrittenMetric } from './autoscaler.ts';
import type { Manifest } from './manifest.ts';

const SOUNDS_LIKE_TRAFFIC = /req|rps|qps|http|traffic|throughput/i;
const SOUNDS_LIKE_LATENCY = /latency|duration|response.?time/i;

export interface MatchedMetrics {
  metrics: (HpaMetric & { activation?: number })[];
  /** What each was in the manifest. */
  written: WrittenMetric[];
  notes: string[];
}

/** Finds what stands for each of a manifest's metrics in the simulation, and says so where that is not plain. */
export function matchMetrics({ autoscaler, pod }: Manifest, service: Service, unit: Target['unit']): MatchedMetrics {
  const all = autoscaler?.metrics ?? [];
  const isNamed = (name: string) => Object.hasOwn(service.metrics ?? {}, name);
  const simulated = ['demand', 'backlog', ...(service.replica.serviceTime ? ['latency', 'concurrency'] : [])];
  const plainly = ({ name, measures }: WrittenMetric) => {
    if (isNamed(name) || simulated.includes(name)) return name;
    return measures === 'memory' ? undefined : measures;
  };
  const open = all.filter((each) => !plainly(each) && !each.measures && !SOUNDS_LIKE_LATENCY.test(each.name));
  const hasDemand = unit === 'cores' || all.some((each) => plainly(each) === 'demand');
  const traffic = hasDemand ? undefined : (open.find(({ name }) => SOUNDS_LIKE_TRAFFIC.test(name)) ?? open[0]);

  const matched: MatchedMetrics = { metrics: [], written: [], notes: [] };
  for (const each of all) {
    const { name, container, type, target, external, activation } = each;
    const metric = each === traffic ? 'demand' : plainly(each);
    if (!metric) {
      matched.notes.push(`the metric ${name} is not modelled, as the service's "metrics" have no series of that name`);
      continue;
    }
    if (metric !== name) matched.notes.push(`the metric ${name} is taken to be the ${metric}`);
    if (container && pod?.containers !== 1)
      matched.notes.push(`the ${name} of the container ${container} is measured over the whole pod`);
    matched.metrics.push({ metric, type, target, ...(external && { external }), ...(activation && { activation }) });
    matched.written.push(each);
  }
  return matched;
}
