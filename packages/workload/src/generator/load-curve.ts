/** Less than this is the rounding error that is left when all that was added has been taken away again. */
const NOTHING = 1e-6;

/** The sum of amounts that are each held for a time, as its mean in each of equal steps. */
export class LoadCurve {
  /** A start or an end changes the level, in the step that it falls in by as much of that step as is left. */
  private readonly changes: Float64Array;

  constructor(
    private readonly steps: number,
    private readonly stepMs: number,
    private readonly firstMs = 0,
  ) {
    this.changes = new Float64Array(steps + 2);
  }

  /** What lies outside the steps is left out. */
  add(fromMs: number, toMs: number, amount: number): void {
    if (amount === 0) return;
    this.change(fromMs, amount);
    this.change(toMs, -amount);
  }

  means(): Float64Array {
    let level = 0;
    return this.changes.subarray(0, this.steps).map((by) => {
      level += by;
      return level < NOTHING ? 0 : level;
    });
  }

  private change(timeMs: number, by: number): void {
    const place = (timeMs - this.firstMs) / this.stepMs;
    if (place >= this.steps) return;
    const step = place > 0 ? place | 0 : 0;
    const late = place > 0 ? place - step : 0;
    this.changes[step] += by * (1 - late);
    this.changes[step + 1] += by * late;
  }
}
