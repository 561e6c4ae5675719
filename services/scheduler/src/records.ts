import type { Claim, Resources, Room } from '@cloudtick/capacity';
import { DEFAULT_TAGS, type NodeRole, RequestKind, type Tags } from '@cloudtick/protocol';

/** A host or a VM. */
export interface Node extends Room {
  role: NodeRole;
  /** An index into the datacenter's host groups followed by its VM pools. */
  group: number;
  speed: number;
  capacity: Resources;
}

/**
 * What the scheduler knows of a request: estimates, never run times. It is plain data, so a policy
 * may keep it in its state, but not past its end: the record then serves the next request with its id.
 */
export interface Request extends Claim<Node> {
  id: number;
  kind: RequestKind;
  submitMs: number;
  /** On a node of speed 1. */
  estimateMs: number;
  tags: Tags;
}

export function blankRequest(id: number): Request {
  return {
    cpuMillis: 0,
    memoryMib: 0,
    gpuMillis: 0,
    diskMib: 0,
    node: undefined,
    parts: undefined,
    kind: RequestKind.TASK,
    submitMs: 0,
    estimateMs: 0,
    tags: DEFAULT_TAGS,
    id,
  };
}

export function isTask({ kind }: Request): boolean {
  return kind <= RequestKind.SPANNING_TASK;
}
