import { copyOf } from '../manifests/edit.ts';
import { readManifest } from '../manifests/manifest.ts';
import { writeHpa } from '../manifests/write-hpa.ts';
import { writeScaledObject } from '../manifests/write-scaled-object.ts';
import type { Subject } from './subject.ts';

export const MANIFEST_FILES = { hpa: 'tuned-hpa.yaml', scaledObject: 'tuned-scaledobject.yaml' };

/** The tuned autoscaler, after its workload if the user's manifest has that. Only Kubernetes' policies have one. */
export async function tunedManifest(tuned: Subject): Promise<{ manifest?: string; manifestFile?: string }> {
  const { policy, params, service } = tuned;
  const original = service.scaler.manifest ? await readManifest(service.scaler.manifest, service.name) : undefined;
  // An HPA of our own would fight the one that KEDA makes.
  const isKeda = original?.autoscaler?.resource.kind === 'ScaledObject' && (policy === 'keda' || policy === 'hpa');
  const autoscaler = isKeda
    ? writeScaledObject(params, tuned, original)
    : policy === 'hpa' && writeHpa(params, tuned, original);
  if (!autoscaler) return {};
  return {
    manifest: original?.pod ? `${copyOf(original.pod.resource)}---\n${autoscaler}` : autoscaler,
    manifestFile: MANIFEST_FILES[isKeda ? 'scaledObject' : 'hpa'],
  };
}
