import { SECOND_MS, type State } from '@cloudtick/kernel';
import type { Overload } from '@cloudtick/protocol';

const MOST_KEPT = 5;

/** The unbroken stretches of overload that met the most requests. */
export class WorstOverloads {
  private readonly data;

  constructor(state: State) {
    this.data = state.keep('data', () => ({ worst: [] as Overload[], latest: undefined as Overload | undefined }));
  }

  /** The worst first. */
  get worst(): Overload[] {
    const { worst, latest } = this.data;
    return latest ? [...worst, latest].sort((a, b) => b.requests - a.requests).slice(0, MOST_KEPT) : worst;
  }

  add(fromMs: number, toMs: number, demand: number, capacity: number): void {
    const { data } = this;
    if (data.latest?.toMs !== fromMs) {
      data.worst = this.worst;
      data.latest = { fromMs, toMs, requests: 0, leastCovered: 1 };
    }
    data.latest.toMs = toMs;
    data.latest.requests += (demand * (toMs - fromMs)) / SECOND_MS;
    data.latest.leastCovered = Math.min(data.latest.leastCovered, capacity / demand);
  }
}
