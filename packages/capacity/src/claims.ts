// Who holds what. The scheduler plans with these on its own records, and the datacenter checks its
// decisions with them on others. None of them lets a node be over-committed.
import { add, fits, type Resources, resources, subtract } from './resources.ts';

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
  if (claim.parts !== undefined) {
    for (const { node, amounts } of claim.parts) add(node.free, amounts);
    claim.parts = undefined;
  } else if (claim.node !== undefined) add(claim.node.free, claim);
  claim.node = undefined;
}

/** What a placed claim holds on each of its nodes. */
export function partsOf<Node extends Room>(claim: Claim<Node>): Part<Node>[] {
  return claim.parts ?? [{ node: claim.node as Node, amounts: claim }];
}

/** Throws if the claim's node has been over-committed. */
export function checkBooks({ node }: Claim<Room>): void {
  if (node === undefined) return;
  const { cpuMillis, memoryMib, gpuMillis, diskMib } = node.free;
  if ((cpuMillis | memoryMib | gpuMillis | diskMib) < 0) throw new Error(`Node ${node.id} is over-committed.`);
}
