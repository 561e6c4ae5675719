import { copyOf } from '../manifests/edit.ts';
import { readManifest } from '../manifests/manifest.ts';
import { writeHpa } from '../manifests/write-hpa.ts';
import { writeScaledObject } from '../manifests/write-scaled-object.ts';
import type { Subject } from './subject.ts';

export const MANIFEST_FILES = {
  hpa: 'tuned-hpa.yaml',
  scaledObject: 'tuned-scaledobject.yaml',
  withWorkload: 'for-simulation.yaml',
};

/**
 * The tuned autoscaler by file name, where the policy is Kubernetes'. A simulation needs its workload too, but
 * in another file: applying a Deployment from an old export would put back its old image and replica count.
 */
export async function tunedManifests(tuned: Subject): Promise<Record<string, string>> {
  const { policy, params, service } = tuned;
  const original = service.scaler.manifest ? await readManifest(service.scaler.manifest, service.name) : undefined;
  // An HPA of our own would fight the one that KEDA makes.
  const isKeda = original?.autoscaler?.resource.kind === 'ScaledObject' && (policy === 'keda' || policy === 'hpa');
  const autoscaler = isKeda
    ? writeScaledObject(params, tuned, original)
    : policy === 'hpa' && writeHpa(params, tuned, original);
  if (!autoscaler) return {};
  return {
    [MANIFEST_FILES[isKeda ? 'scaledObject' : 'hpa']]: autoscaler,
    ...(original?.pod && { [MANIFEST_FILES.withWorkload]: `${copyOf(original.pod.resource)}---\n${autoscaler}` }),
  };
}
