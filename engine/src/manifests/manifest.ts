import { InputError } from '@cloudtick/kernel';
import type { Autoscaler } from './autoscaler.ts';
import { readHpa } from './hpa.ts';
import { type Pod, readPod } from './pod.ts';
import { type Resource, readResources } from './resources.ts';
import { readScaledObject } from './scaled-object.ts';

const AUTOSCALERS = new Map([
  ['HorizontalPodAutoscaler', readHpa],
  ['ScaledObject', readScaledObject],
]);
const WORKLOADS = ['Deployment', 'StatefulSet', 'ReplicaSet', 'Rollout'];
const MOST_NAMED_OBJECTS = 12;

/** What a file of Kubernetes objects says about one service. */
export interface Manifest {
  file: string;
  autoscaler?: Autoscaler & { resource: Resource };
  pod?: Pod & { resource: Resource };
  /** A sentence for each object, naming all that has no effect on the simulation. */
  notModelled: string[];
}

/** Where the file has several autoscalers, `service` is the name of the one to read, or of its workload. */
export async function readManifest(file: string, service: string): Promise<Manifest> {
  const resources = await readResources(file);
  const scaling = choose(file, service, autoscalersIn(resources));
  const read = scaling && AUTOSCALERS.get(scaling.kind);
  const autoscaler = read && { ...read(scaling), resource: scaling };
  if (autoscaler && autoscaler.min > autoscaler.max) {
    throw autoscaler.resource.error(
      ['spec'],
      `the minimum of ${autoscaler.min} replicas is above the maximum of ${autoscaler.max}`,
    );
  }
  const workload = autoscaler
    ? resources.find((resource) => isScaledBy(resource, autoscaler))
    : choose(
        file,
        service,
        resources.filter(({ kind }) => WORKLOADS.includes(kind)),
      );
  const pod = workload && { ...readPod(workload), resource: workload };
  if (!autoscaler && !pod) throw new InputError(file, 'holds no HorizontalPodAutoscaler, ScaledObject or Deployment');

  const others = resources.filter((resource) => resource !== scaling && resource !== workload).map(label);
  if (others.length > MOST_NAMED_OBJECTS)
    others.splice(MOST_NAMED_OBJECTS, Infinity, `${others.length - MOST_NAMED_OBJECTS} more`);
  const notModelled = [autoscaler, pod].flatMap((part) =>
    part && part.notModelled.length > 0
      ? [`not modelled in ${label(part.resource)}: ${part.notModelled.join(', ')}`]
      : [],
  );
  if (others.length > 0) notModelled.push(`other objects in the manifest are not modelled: ${others.join(', ')}`);
  return { file, autoscaler, pod, notModelled };
}

/** The policy that simulates a file's autoscalers. */
export async function policyOfManifest(file: string): Promise<'hpa' | 'keda'> {
  const kinds = new Set(autoscalersIn(await readResources(file)).map(({ kind }) => kind));
  return kinds.has('ScaledObject') && kinds.size === 1 ? 'keda' : 'hpa';
}

/** Without the HPAs that KEDA made, which an export from a cluster has beside their ScaledObjects. */
function autoscalersIn(resources: Resource[]): Resource[] {
  const isMadeByKeda = ({ node }: Resource) =>
    node.getIn(['metadata', 'ownerReferences', 0, 'kind']) === 'ScaledObject' &&
    resources.some(
      ({ kind, name }) => kind === 'ScaledObject' && name === node.getIn(['metadata', 'ownerReferences', 0, 'name']),
    );
  return resources.filter((resource) => AUTOSCALERS.has(resource.kind) && !isMadeByKeda(resource));
}

function choose(file: string, service: string, candidates: Resource[]): Resource | undefined {
  if (candidates.length <= 1) return candidates[0];
  const named = candidates.filter(({ name, node }) =>
    [name, node.getIn(['spec', 'scaleTargetRef', 'name'])].includes(service),
  );
  if (named.length === 1) return named[0];
  throw new InputError(
    file,
    `holds several objects that could be meant: ${candidates.slice(0, MOST_NAMED_OBJECTS).map(label).join(', ')}`,
    `Give the service the name of one, as in --set services.0.name=${candidates[0].name}.`,
  );
}

function isScaledBy(
  { kind, name, namespace }: Resource,
  { workload, resource }: NonNullable<Manifest['autoscaler']>,
): boolean {
  const isNearby = namespace === resource.namespace || namespace === '' || resource.namespace === '';
  return isNearby && name === workload.name && kind === (workload.kind ?? 'Deployment');
}

function label({ kind, name }: Resource): string {
  return `${kind} ${name}`.trim();
}
