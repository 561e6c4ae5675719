export const CHECKPOINT_EVERY_MS = 30_000;
/** A large run waits this many times as long as its last checkpoint took, which keeps their cost under 5%. */
const WAIT_PER_COST = 20;

/** Says when a checkpoint is due. It goes by a timer, so a run pays nothing until then. */
export class CheckpointPace {
  due = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly everyMs: number) {
    this.wait(everyMs);
  }

  /** Returns how long `save` took, in ms. */
  async take(save: () => Promise<void>): Promise<number> {
    const startedAt = performance.now();
    await save();
    const tookMs = performance.now() - startedAt;
    if (this.timer) this.wait(Math.max(this.everyMs, WAIT_PER_COST * tookMs));
    return tookMs;
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.due = false;
  }

  private wait(ms: number): void {
    this.stop();
    const longestTimerMs = 0x7fffffff;
    this.timer = setTimeout(
      () => {
        this.due = true;
      },
      Math.min(ms, longestTimerMs),
    ).unref();
  }
}
