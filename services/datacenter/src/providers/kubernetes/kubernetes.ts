import { SECOND_MS } from '@cloudtick/kernel';
import type { ProviderBlock } from '@cloudtick/scenario/provider';
import type {
  V1Deployment,
  V1Lease,
  V1Scale,
  V2HorizontalPodAutoscaler,
  V2HorizontalPodAutoscalerList,
} from '@kubernetes/client-node';
import { claimIn, type LeaseStore } from '../lease.ts';
import { CloudError, changedMeanwhile, type Provider, type Size } from '../provider.ts';
import { KubernetesApi } from './api.ts';

/** Keeps an HPA's own minReplicas, for whoever rolls back. */
const ORIGINAL_FLOOR = 'cloudtick/original-min-replicas';
const PAGE_SIZE = '500';

type Hpa = V2HorizontalPodAutoscaler;

export function kubernetesProvider(block: Extract<ProviderBlock, { kind: 'kubernetes' }>): Provider {
  const api = new KubernetesApi(block.kubeconfig, block.context, block.timeout);
  const { namespace = api.namespace } = block;
  const kind = block.deployment ? 'Deployment' : 'StatefulSet';
  const name = block.deployment ?? block.statefulSet;
  const workloadPath = `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`;
  const hpasPath = `/apis/autoscaling/v2/namespaces/${namespace}/horizontalpodautoscalers`;
  const isFloor = block.mode === 'hpa-floor';

  async function itsHpas(): Promise<Hpa[]> {
    const found: Hpa[] = [];
    let next = '';
    do {
      const query = new URLSearchParams({ limit: PAGE_SIZE, continue: next });
      const { items, metadata } = await api.call<V2HorizontalPodAutoscalerList>('GET', `${hpasPath}?${query}`);
      found.push(
        ...items.filter(({ spec }) => spec?.scaleTargetRef.kind === kind && spec.scaleTargetRef.name === name),
      );
      next = (metadata as { continue?: string }).continue ?? '';
    } while (next);
    return found;
  }

  function theOne(hpas: Hpa[]): Hpa {
    if (hpas.length === 1) return hpas[0];
    throw new CloudError(
      'refused',
      `hpa-floor needs one HorizontalPodAutoscaler for ${kind} ${name}, and there are ${hpas.length}`,
    );
  }

  async function read(): Promise<Size> {
    const [workload, hpas] = await Promise.all([api.call<V1Deployment>('GET', workloadPath), itsHpas()]);
    const replicas = workload.spec?.replicas ?? 0;
    const ready = workload.status?.readyReplicas ?? 0;
    if (isFloor) {
      // The policy runs the floor as its own fleet, and whatever the HPA adds on top is a safety net.
      const hpa = theOne(hpas);
      const floor = hpa.spec?.minReplicas ?? 1;
      return {
        replicas: floor,
        ready: Math.min(ready, floor),
        min: 1,
        max: hpa.spec?.maxReplicas,
        handsOff: ownerOf(hpa),
      };
    }
    const autoscaled = hpas.length > 0 && `the HorizontalPodAutoscaler ${hpas[0].metadata?.name} controls it`;
    return { replicas, ready, handsOff: autoscaled || ownerOf(workload) };
  }

  // Each write carries the resourceVersion that was just read, so the server refuses it if another came first.
  async function setReplicas(from: number, to: number): Promise<void> {
    const scale = await api.call<V1Scale>('GET', `${workloadPath}/scale`);
    const found = scale.spec?.replicas ?? 0;
    if (found !== from) throw changedMeanwhile(from, found);
    await api.call('PUT', `${workloadPath}/scale`, { ...scale, spec: { replicas: to } });
  }

  async function setFloor(from: number, to: number): Promise<void> {
    const { metadata = {}, spec } = theOne(await itsHpas());
    const found = spec?.minReplicas ?? 1;
    if (found !== from) throw changedMeanwhile(from, found);
    const annotations = { [ORIGINAL_FLOOR]: metadata.annotations?.[ORIGINAL_FLOOR] ?? String(from) };
    const patch = { metadata: { resourceVersion: metadata.resourceVersion, annotations }, spec: { minReplicas: to } };
    await api.call('PATCH', `${hpasPath}/${metadata.name}`, patch);
  }

  return {
    description: `${isFloor ? 'the HPA floor of ' : ''}${kind} ${namespace}/${name} at ${api.host}`,
    read,
    scale: isFloor ? setFloor : setReplicas,
    claim: claimIn(leaseStore(api, namespace, `cloudtick-${kind.toLowerCase()}-${name}`)),
  };
}

/** An operator, KEDA say, would undo our changes to what it owns. */
function ownerOf({ kind, metadata }: V1Deployment | Hpa): string {
  const owner = metadata?.ownerReferences?.find(({ controller }) => controller);
  return owner ? `the ${owner.kind} ${owner.name} controls the ${kind ?? 'HorizontalPodAutoscaler'}` : '';
}

function leaseStore(api: KubernetesApi, namespace: string, name: string): LeaseStore {
  const leases = `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  return {
    async read() {
      const { metadata, spec } = await api.call<V1Lease>('GET', `${leases}/${name}`, undefined, {});
      const durationMs = (spec?.leaseDurationSeconds ?? 0) * SECOND_MS;
      return metadata && { holder: spec?.holderIdentity ?? '', durationMs, version: String(metadata.resourceVersion) };
    },
    async write(holder, durationMs, previous) {
      const spec = {
        holderIdentity: holder,
        leaseDurationSeconds: Math.max(1, Math.ceil(durationMs / SECOND_MS)),
        // A MicroTime must have six decimals.
        renewTime: new Date().toISOString().replace('Z', '000Z'),
      };
      const lease = { metadata: { name, resourceVersion: previous?.version }, spec };
      await (previous ? api.call('PUT', `${leases}/${name}`, lease) : api.call('POST', leases, lease));
    },
  };
}
