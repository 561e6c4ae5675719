import {
  ownKeys,
  policyNamed,
  type Scenario,
  type ScenarioSource,
  type Service,
  scalerBlock,
  scenarioSchema,
  type Target,
} from '@cloudtick/scenario';
import type { ProviderBlock } from '@cloudtick/scenario/provider';
import type { Catalog } from '../catalog.ts';

/** Each has a control loop and connections of its own. */
const MOST_SERVICES = 100;
/** The rest say how to read a file. `from`, `to` and `last` pick a simulation's window, and are passed over. */
const DEMAND_KEYS = 'prometheus query tokenFile freshness cloudwatch unit scale step from to last'.split(' ');

export type LiveService = Service & { provider: ProviderBlock };
export type LiveScenario = Omit<Scenario, 'services'> & { services: LiveService[] };

/** The scenario, if it is fit to run live, with the paths of its credentials resolved. */
export function checkLive(source: ScenarioSource, catalog: Catalog, apply: boolean): LiveScenario {
  const scenario = source.check(scenarioSchema, source.data);
  const { services } = scenario;
  if (services.length === 0)
    throw source.error([], 'there is nothing to scale', 'Add "services", each with a "provider".');
  if (services.length > MOST_SERVICES)
    throw source.error(['services'], `is past the limit of ${MOST_SERVICES} live services`);
  for (const [index, service] of services.entries()) {
    const fault = faultOf(service, catalog, apply, (key) => source.has(['services', index, ...key.split('.')]));
    if (fault) throw source.error(['services', index, ...fault.key.split('.')], fault.problem, fault.mend);
    if (service.demand.prometheus) source.checkUrl(service.demand.prometheus);
    for (const block of [service.provider, service.demand] as Record<string, unknown>[]) {
      for (const key of ['kubeconfig', 'tokenFile', 'caFile']) block[key] &&= source.resolvePath(block[key] as string);
    }
  }
  return scenario as LiveScenario;
}

/** A policy that watched what live cannot see would take its absence for calm. */
export function checkWatches(source: ScenarioSource, index: number, { scaler }: Target, catalog: Catalog): void {
  const policy = policyNamed(catalog.scalers, scaler.policy);
  const watches = policy.watches?.(policy.params.parse(ownKeys(scaler, scalerBlock))) ?? [];
  const unseen = watches.find(({ metric }) => metric === 'latency' || metric === 'backlog');
  if (unseen)
    throw source.error(['services', index, 'scaler'], `it watches ${unseen.metric}, and live reads demand alone`);
}

interface Fault {
  key: string;
  problem: string;
  mend?: string;
}

function faultOf(
  service: Service,
  catalog: Catalog,
  apply: boolean,
  isGiven: (key: string) => boolean,
): Fault | undefined {
  const { name, provider, demand, metrics, scaler } = service;
  const fault = (key: string, problem: string, mend?: string) => ({ key, problem, mend });
  if (!provider)
    return fault('provider', 'is required by live', 'For example: provider: { kind: kubernetes, deployment: web }');
  if (!/^\w[\w-]{0,99}$/.test(name)) return fault('name', 'names a folder, so use only letters, digits and hyphens');
  const bound = apply && ['replicas.min', 'replicas.max'].find((key) => !isGiven(key));
  if (bound) return fault(bound, 'is required by --apply', 'State both bounds, as in replicas: { min: 2, max: 20 }');

  if (!demand.prometheus === !demand.cloudwatch)
    return fault('demand', 'live needs either "prometheus" or "cloudwatch"');
  if (demand.prometheus && !demand.query) return fault('demand.query', 'is required');
  const unknown = Object.keys(demand).find((key) => !DEMAND_KEYS.includes(key) && isGiven(`demand.${key}`));
  if (unknown) return fault(`demand.${unknown}`, 'does not apply to live demand', 'Have the query give the one total.');
  const units = ['rps', 'cores', 'millicores', ...(demand.cloudwatch ? ['count'] : [])];
  if (!units.includes(demand.unit)) return fault('demand.unit', `live demand is in ${units.join(', ')}`);
  if (demand.cloudwatch && !isGiven('demand.unit')) {
    return fault('demand.unit', 'is required for CloudWatch', 'A Sum of requests for each period is "count".');
  }
  if (metrics) return fault('metrics', 'live reads demand alone');

  const sizes = demand.unit.endsWith('cores') ? ['replica.cpu', 'replica.cpuLimit', 'scaler.manifest'] : [];
  if (!['replica.capacity', ...sizes].some(isGiven)) {
    return fault('replica.capacity', 'is required by live', 'Say what one ready replica serves.');
  }
  const policy = catalog.scalers.find((each) => each.name === scaler.policy);
  return policy?.seesFuture
    ? fault('scaler.policy', `"${policy.name}" needs the future, so it cannot run live`)
    : undefined;
}
