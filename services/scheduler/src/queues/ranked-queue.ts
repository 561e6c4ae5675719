import { Heap, type State } from '@cloudtick/kernel';
import type { Request } from '../records.ts';

/** Waiting tasks by rising rank. Those of equal rank keep their order of arrival. */
export class RankedQueue {
  private readonly tickets: Heap;
  private readonly book;

  constructor(state: State) {
    this.tickets = new Heap(state);
    this.book = state.keep('book', () => ({ nextTicket: 0, holders: new Map<number, Request>() }));
  }

  get size(): number {
    return this.tickets.size;
  }

  get first(): Request {
    return this.book.holders.get(this.tickets.top) as Request;
  }

  get firstRank(): number {
    return this.tickets.topKey;
  }

  push(request: Request, rank: number): void {
    const { book } = this;
    if (this.size === 0) book.nextTicket = 0;
    book.holders.set(book.nextTicket, request);
    this.tickets.push(rank, book.nextTicket++);
  }

  shift(): Request {
    const request = this.first;
    this.book.holders.delete(this.tickets.pop());
    return request;
  }
}
