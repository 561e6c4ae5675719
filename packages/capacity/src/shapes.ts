import { type Datacenter, LIMITS, workerGroups } from '@cloudtick/scenario';
import { partOf } from './claims.ts';
import { fits, type Resources, resources } from './resources.ts';

/** The equal nodes of one group, and the most of them that there can be. */
export interface Shape {
  group: number;
  count: number;
  capacity: Resources;
}

/** `unstated` stands for memory or disk that the scenario leaves out. */
export function capacityOf(
  { cpu, memory, gpu = 0, disk }: { cpu: number; memory?: number; gpu?: number; disk?: number },
  unstated: number = LIMITS.amount,
): Resources {
  // Whole numbers that come out of floating-point arithmetic would slow every sum that they enter.
  return resources(cpu | 0, (memory ?? unstated) | 0, gpu | 0, (disk ?? unstated) | 0);
}

/** Those of the groups that run tasks. */
export function workerShapes(datacenter: Datacenter): Shape[] {
  const first = datacenter.vms.length > 0 ? datacenter.hosts.length : 0;
  return workerGroups(datacenter)
    .map((each, at) => ({ group: first + at, count: each.count, capacity: capacityOf(each) }))
    .filter(({ count }) => count > 0);
}

/** Whether empty nodes of these shapes would hold the request: one of them or, if it `spans`, several together. */
export function couldHold(shapes: readonly Shape[], request: Resources, spans: boolean): boolean {
  for (let at = 0; at < shapes.length; at++) if (fits(request, shapes[at].capacity)) return true;
  return spans && couldHoldSpread(shapes, request);
}

function couldHoldSpread(shapes: readonly Shape[], request: Resources): boolean {
  let usableCpu = 0;
  for (const { count, capacity } of shapes) {
    const part = partOf(request, Math.min(capacity.cpuMillis, request.cpuMillis));
    if (fits(part, capacity)) usableCpu += count * capacity.cpuMillis;
  }
  return usableCpu > 0 && usableCpu >= request.cpuMillis;
}
