import type { State } from '@cloudtick/kernel';

/** The largest value of the last `windowMs`. A value of exactly that age has left. */
export class WindowPeak {
  /** Falling from first to last, since a value that a later one matches can never be the peak again. */
  private readonly kept;

  constructor(
    state: State,
    private readonly windowMs: number,
  ) {
    this.kept = state.keep('kept', () => ({ timesMs: [] as number[], values: [] as number[] }));
  }

  /** Adds a value, which counts even in a window of no length, and returns the peak. */
  add(nowMs: number, value: number): number {
    const { timesMs, values } = this.kept;
    let last = values.length - 1;
    if (last < 0 || values[last] > value) last++;
    for (; last > 0 && values[last - 1] <= value; last--) {
      timesMs.pop();
      values.pop();
    }
    timesMs[last] = nowMs;
    values[last] = value;
    while (values.length > 1 && timesMs[0] <= nowMs - this.windowMs) {
      timesMs.shift();
      values.shift();
    }
    return values[0];
  }
}
