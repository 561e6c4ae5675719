import type { State } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';

/** The integral over time of a series that starts at 0 and whose last value holds. Time must not go back. */
export function seriesTotal(state: State, { count, timeMs, value }: Series): (nowMs: number) => number {
  const upTo = state.keep('up to', () => ({ row: 0, total: 0 }));
  return (nowMs) => {
    for (; upTo.row + 1 < count && timeMs[upTo.row + 1] <= nowMs; upTo.row++) {
      upTo.total += value[upTo.row] * (timeMs[upTo.row + 1] - timeMs[upTo.row]);
    }
    return upTo.total + value[upTo.row] * (nowMs - timeMs[upTo.row]);
  };
}
