import type { State } from '@cloudtick/kernel';
import type { Elasticity } from '@cloudtick/protocol';

/** The sums behind SPEC's elasticity metrics: the replicas that were ready against those that were needed. */
export class ElasticityMeter {
  readonly totals: Elasticity;
  private readonly last;

  constructor(state: State) {
    this.totals = state.keep('totals', () => ({
      shortReplicaMs: 0,
      spareReplicaMs: 0,
      shortMs: 0,
      spareMs: 0,
      extraChanges: 0,
    }));
    this.last = state.keep('last', () => ({ needed: -1, ready: -1 }));
  }

  /** These counts held for `spanMs`, which is above zero. */
  held(spanMs: number, needed: number, ready: number): void {
    const { totals, last } = this;
    if (needed > ready) {
      totals.shortReplicaMs += (needed - ready) * spanMs;
      totals.shortMs += spanMs;
    } else if (ready > needed) {
      totals.spareReplicaMs += (ready - needed) * spanMs;
      totals.spareMs += spanMs;
    }
    if (last.ready >= 0) totals.extraChanges += Math.abs(ready - last.ready) - Math.abs(needed - last.needed);
    last.needed = needed;
    last.ready = ready;
  }
}
