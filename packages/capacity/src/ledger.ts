import { type State, withRoom } from '@cloudtick/kernel';
import { addVector, CPU, fits, loadVector, RESOURCES, type ResourceColumns } from './resources.ts';

export const NOWHERE = -1;

/** One node's part of a request that spans several. */
export interface Part {
  node: number;
  amounts: Int32Array;
}

/**
 * What each node has, what each request needs, and who holds what. The scheduler plans on one
 * ledger and the datacenter checks its decisions on another. Neither lets a node be over-committed.
 */
export class Ledger {
  /** Resource vectors by node (`capacity`, `free`) and by request (`needs`). Growth replaces them. */
  readonly books;

  constructor(state: State) {
    this.books = state.keep('books', () => ({
      capacity: new Int32Array(0),
      free: new Int32Array(0),
      needs: new Int32Array(0),
      node: new Int32Array(0),
      parts: new Map<number, Part[]>(),
    }));
  }

  /** Adds a node, or changes its capacity; what is held on it stays held. */
  setNode(node: number, columns: ResourceColumns, row: number): void {
    const { books } = this;
    books.capacity = withRoom(books.capacity, (node + 1) * RESOURCES);
    books.free = withRoom(books.free, (node + 1) * RESOURCES);
    addVector(books.free, node, books.capacity, node, -1);
    loadVector(books.capacity, node, columns, row);
    addVector(books.free, node, books.capacity, node, 1);
  }

  /** Adds a request that holds nothing yet. */
  setRequest(request: number, columns: ResourceColumns, row: number): void {
    this.open(request);
    loadVector(this.books.needs, request, columns, row);
  }

  /** Adds a request that needs the same as `original`. */
  copyRequest(request: number, original: number): void {
    this.open(request);
    this.books.needs.copyWithin(request * RESOURCES, original * RESOURCES, (original + 1) * RESOURCES);
  }

  private open(request: number): void {
    const { books } = this;
    if (request >= books.node.length) {
      books.node = withRoom(books.node, request + 1);
      books.needs = withRoom(books.needs, books.node.length * RESOURCES);
    }
    books.node[request] = NOWHERE;
  }

  need(request: number, resource: number): number {
    return this.books.needs[request * RESOURCES + resource];
  }

  free(node: number, resource: number): number {
    return this.books.free[node * RESOURCES + resource];
  }

  capacity(node: number, resource: number): number {
    return this.books.capacity[node * RESOURCES + resource];
  }

  /** Where the request is (its first node, if it spans several), or NOWHERE. */
  nodeOf(request: number): number {
    return this.books.node[request];
  }

  /** The parts of a request that was started in parts. */
  partsOf(request: number): readonly Part[] | undefined {
    const { parts } = this.books;
    return parts.size === 0 ? undefined : parts.get(request);
  }

  fits(request: number, node: number): boolean {
    return fits(this.books.needs, request, this.books.free, node);
  }

  /** Gives the request its room on `node`. False, with nothing changed, if it does not fit. */
  take(request: number, node: number): boolean {
    const { books } = this;
    if (!fits(books.needs, request, books.free, node)) return false;
    addVector(books.free, node, books.needs, request, -1);
    books.node[request] = node;
    return true;
  }

  /** Like `take`, for `cpuMillis` of the request and its other resources in proportion. */
  takePart(request: number, node: number, cpuMillis: number): boolean {
    const { books } = this;
    const amounts = this.partOf(request, cpuMillis);
    if (!fits(amounts, 0, books.free, node)) return false;
    addVector(books.free, node, amounts, 0, -1);
    const parts = books.parts.get(request);
    if (parts) parts.push({ node, amounts });
    else {
      books.parts.set(request, [{ node, amounts }]);
      books.node[request] = node;
    }
    return true;
  }

  /** The resource vector that goes with `cpuMillis` of a spanning request. */
  partOf(request: number, cpuMillis: number): Int32Array {
    const wholeCpu = this.need(request, CPU);
    return this.books.needs
      .subarray(request * RESOURCES, (request + 1) * RESOURCES)
      .map((amount) => Math.floor((amount * cpuMillis) / wholeCpu));
  }

  /** Returns all that a placed request holds. */
  release(request: number): void {
    const { books } = this;
    const parts = this.partsOf(request);
    if (parts) {
      for (const { node, amounts } of parts) addVector(books.free, node, amounts, 0, 1);
      books.parts.delete(request);
    } else addVector(books.free, books.node[request], books.needs, request, 1);
    books.node[request] = NOWHERE;
  }
}
