// Who holds what. The scheduler plans with these on its own records, and the datacenter checks its
// decisions with them on others. None of them lets a node be over-committed.
import { add, fits, isOverdrawn, type Resources, resources, subtract } from './resources.ts';

export interface Room {
  id: number;
  free: Resources;
}

/** Resources that are wanted, and where they are held. */
export interface Claim<Node extends Room> extends Resources {
  /** Its first node, if it spans several. */
  node: Node | undefined;
  parts: Part<Node>[] | undefined;
}

/** One node's part of a claim that spans several. */
export interface Part<Node extends Room> {
  node: Node;
  amounts: Resources;
}

/** Gives the claim its room on `node`. False, with nothing changed, if it does not fit. */
export function take<Node extends Room>(claim: Claim<Node>, node: Node): boolean {
  if (!fits(claim, node.free)) return false;
  subtract(node.free, claim);
  claim.node = node;
  return true;
}

/** Like `take`, for `cpuMillis` of the claim. */
export function takePart<Node extends Room>(claim: Claim<Node>, node: Node, cpuMillis: number): boolean {
  const amounts = partOf(claim, cpuMillis);
  if (!fits(amounts, node.free)) return false;
  subtract(node.free, amounts);
  claim.node ??= node;
  claim.parts ??= [];
  claim.parts.push({ node, amounts });
  return true;
}

/** `cpuMillis` of the whole, with its other resources in proportion. */
export function partOf(whole: Resources, cpuMillis: number): Resources {
  const share = (amount: number) => Math.floor((amount * cpuMillis) / whole.cpuMillis);
  return resources(cpuMillis, share(whole.memoryMib), share(whole.gpuMillis), share(whole.diskMib));
}

/** Returns all that the claim holds. */
export function release<Node extends Room>(claim: Claim<Node>): void {
  if (claim.parts !== undefined) releaseParts(claim);
  else if (claim.node !== undefined) add(claim.node.free, claim);
  claim.node = undefined;
}

function releaseParts<Node extends Room>(claim: Claim<Node>): void {
  for (const { node, amounts } of partsOf(claim)) add(node.free, amounts);
  claim.parts = undefined;
}

/** What a placed claim holds on each of its nodes. */
export function partsOf<Node extends Room>(claim: Claim<Node>): Part<Node>[] {
  return claim.parts ?? [{ node: claim.node as Node, amounts: claim }];
}

/**
 * Throws if one of the first `count` `ids` is filed under another, or its node is over-committed. Call it on claims
 * that are about to end: they have left the cache since they started, and so have their nodes, and loops this short let
 * the processor fetch many at once. For that, `kind` lies in the middle of a record and `id` at its end.
 */
export function checkBooks(
  claims: readonly (Claim<Room> & { id: number; kind: number })[],
  ids: Int32Array,
  count: number,
): void {
  for (let row = 0; row < count; row++) {
    const id = ids[row];
    const claim = claims[id];
    if (claim.id !== id || (claim.diskMib | claim.kind) < 0) throw new Error(`Request ${id} is misfiled.`);
  }
  for (let row = 0; row < count; row++) {
    const { node } = claims[ids[row]];
    if (node !== undefined && isOverdrawn(node.free)) throw new Error(`Node ${node.id} is over-committed.`);
  }
}
