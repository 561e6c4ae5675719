import { mebibytes, millis } from '@cloudtick/scenario';
import * as z from 'zod';
import { otherKeys, type Resource } from './resources.ts';

/** What one pod asks for. CPU is in millicores. */
export interface Pod {
  cpu?: number;
  cpuLimit?: number;
  memory?: number;
  containers: number;
  /** The names of containers. */
  withoutCpuRequest: string[];
  withoutCpuLimit: string[];
  notModelled: string[];
}

/** Says what a pod is and runs, not how it scales. */
const identity = z.unknown().optional();

const amounts = z.looseObject({ cpu: millis.optional(), memory: mebibytes.optional() });
const resources = z.looseObject({ requests: amounts.optional(), limits: amounts.optional() }).optional();
const container = z.looseObject({
  name: z.string().default('unnamed'),
  resources,
  restartPolicy: z.string().optional(),
  ...Object.fromEntries(
    ['image', 'imagePullPolicy', 'command', 'args', 'env', 'envFrom', 'ports'].map((key) => [key, identity]),
  ),
});
const podSpec = z.looseObject({
  containers: z.array(container).min(1),
  initContainers: z.array(container).optional(),
  resources,
});
const workloadSpec = z.looseObject({ selector: identity, template: z.looseObject({ spec: podSpec }) });

/** The pods of a Deployment, a StatefulSet or anything else with a pod template. */
export function readPod(workload: Resource): Pod {
  const { spec } = workload.read(z.looseObject({ spec: workloadSpec }));
  const pod = spec.template.spec;
  const initContainers = pod.initContainers ?? [];
  const running = [...pod.containers, ...initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always')];
  // A limit with no request beside it is the request too.
  const sizes = running.map(({ name, resources }) => ({
    name,
    cpu: resources?.requests?.cpu ?? resources?.limits?.cpu,
    cpuLimit: resources?.limits?.cpu,
    memory: resources?.requests?.memory ?? resources?.limits?.memory,
  }));
  const sum = (of: (size: (typeof sizes)[number]) => number | undefined) =>
    sizes.reduce((total, size) => total + (of(size) ?? 0), 0) || undefined;
  const { requests, limits } = pod.resources ?? {};
  const lacking = (key: 'cpu' | 'cpuLimit') => sizes.flatMap((size) => (size[key] === undefined ? [size.name] : []));
  const hasLimit = sizes.some(({ cpuLimit }) => cpuLimit !== undefined);
  return {
    cpu: requests?.cpu ?? sum(({ cpu }) => cpu) ?? limits?.cpu,
    cpuLimit: limits?.cpu ?? (hasLimit ? sum(({ cpu, cpuLimit }) => cpuLimit ?? cpu) : undefined),
    memory: requests?.memory ?? sum(({ memory }) => memory),
    containers: sizes.length,
    withoutCpuRequest: (requests?.cpu ?? limits?.cpu) === undefined ? lacking('cpu') : [],
    withoutCpuLimit: limits?.cpu === undefined ? lacking('cpuLimit') : [],
    notModelled: [
      ...new Set([
        ...otherKeys(spec, workloadSpec),
        ...otherKeys(pod, podSpec),
        ...(initContainers.some((each) => !running.includes(each)) ? ['initContainers'] : []),
        ...running.flatMap((each) => [
          ...otherKeys(each, container),
          ...otherKeys({ ...each.resources?.requests, ...each.resources?.limits }, amounts),
          ...(each.resources?.limits?.memory === undefined ? [] : ['the memory limit']),
        ]),
      ]),
    ],
  };
}
