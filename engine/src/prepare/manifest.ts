import type { Service } from '@cloudtick/scenario';
import { type Manifest, readManifest } from '../manifests/manifest.ts';
import type { Preparation } from './preparation.ts';

/** A metrics server scrapes every 15 s, and reports a rate over the time before that. */
const METRIC_DELAY_MS = 30_000;

/** Reads the service's manifest, if it has one, and takes from it whatever the scenario leaves out. */
export async function applyManifest(
  preparation: Preparation,
  index: number,
  assume: (fact: string) => void,
): Promise<Manifest | undefined> {
  const { source, cache, scenario } = preparation;
  const service = scenario.services[index];
  const { scaler, replica, replicas, name } = service;
  if (scaler.manifest === undefined) return undefined;
  const file = source.resolvePath(scaler.manifest);
  scaler.manifest = file;
  const manifest = await cache.once(['manifest', file, name], () => readManifest(file, name));
  preparation.addInput(file);
  const { autoscaler, pod } = manifest;

  for (const bound of autoscaler ? (['min', 'max'] as const) : []) {
    const written = autoscaler?.[bound] ?? 0;
    if (!source.has(['services', index, 'replicas', bound])) replicas[bound] = written;
    else if (replicas[bound] !== written)
      assume(`replicas.${bound} is the scenario's ${replicas[bound]}, not the manifest's ${written}`);
  }
  if (replicas.min > replicas.max) {
    throw source.error(
      ['services', index, 'replicas'],
      `with the manifest, min is ${replicas.min} and max only ${replicas.max}`,
    );
  }
  const [bare] = pod?.withoutCpuRequest ?? [];
  if (pod && bare && replica.cpu === undefined && scalesOnCpu(manifest, 'Utilization')) {
    throw pod.resource.error(
      ['spec', 'template', 'spec', 'containers'],
      `the container ${bare} has no CPU request, so Kubernetes cannot work out CPU utilisation and would never scale`,
      'Give every container resources.requests.cpu.',
    );
  }
  for (const key of ['cpu', 'cpuLimit', 'memory'] as const) if (pod?.[key]) replica[key] ??= pod[key];
  if (scalesOnCpu(manifest)) checkUnit(preparation, service, index, assume);
  if (service.metricDelay === undefined) {
    service.metricDelay = METRIC_DELAY_MS;
    assume(`metrics reach the scaler after ${METRIC_DELAY_MS / 1000}s`);
  }
  for (const sentence of manifest.notModelled) assume(sentence);
  return manifest;
}

function scalesOnCpu({ autoscaler }: Manifest, type?: string): boolean {
  return autoscaler?.metrics.some((each) => each.measures === 'cpu' && (type ?? each.type) === each.type) ?? false;
}

function checkUnit(
  { source }: Preparation,
  { demand, replica }: Service,
  index: number,
  assume: (fact: string) => void,
): void {
  const path = ['services', index, 'demand', 'unit'];
  if (!source.has(path)) {
    throw source.error(
      path,
      'is required with a manifest that scales on CPU',
      'Is the series in cores, millicores or rps?',
    );
  }
  if (demand.unit === 'counter' && replica.capacity === undefined) {
    Object.assign(demand, { unit: 'cores', counter: true });
    assume('the counter is of CPU seconds, as the manifest scales on CPU and no replica.capacity is given');
  }
}
