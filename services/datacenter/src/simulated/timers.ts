import { Heap, NEVER, type State } from '@cloudtick/kernel';

/** One timer for each small whole number. Setting one again replaces it. */
export class Timers {
  private readonly events: Heap;
  /** An event at any other time is stale. */
  private readonly dueMs: number[];

  constructor(state: State) {
    this.events = new Heap(state.part('events'));
    this.dueMs = state.keep('dueMs', (): number[] => []);
  }

  get nextMs(): number {
    const { events, dueMs } = this;
    while (events.size > 0 && dueMs[events.top] !== events.topKey) events.pop();
    return events.topKey;
  }

  /** NEVER cancels it. */
  set(id: number, timeMs: number): void {
    const { dueMs } = this;
    while (dueMs.length <= id) dueMs.push(NEVER);
    if (timeMs !== NEVER && timeMs !== dueMs[id]) this.events.push(timeMs, id);
    dueMs[id] = timeMs;
  }

  /** Removes the timer whose time `nextMs` has just given, and returns its number. */
  pop(): number {
    const id = this.events.pop();
    this.dueMs[id] = NEVER;
    return id;
  }
}
