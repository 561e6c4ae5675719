import { MINUTE_MS } from '@cloudtick/kernel';
import { CloudError } from './provider.ts';

const LONGEST_PAUSE_MS = 5 * MINUTE_MS;
const LONGEST_RETRY_AFTER_MS = 60 * MINUTE_MS;

/** Stops calls to a server that throttles, for about twice as long each time. */
export class BackOff {
  private pauseMs = 0;
  private resumeAtMs = -Infinity;
  private throttled: CloudError | undefined;

  constructor(private readonly tickMs: number) {}

  /** During a pause it fails as the last call did, without making one. */
  async call<T>(ask: () => Promise<T>): Promise<T> {
    if (performance.now() < this.resumeAtMs) throw this.throttled;
    try {
      return await ask();
    } catch (cause) {
      if (cause instanceof CloudError && cause.trouble === 'throttled') this.pause(cause);
      throw cause;
    }
  }

  private pause(throttled: CloudError): void {
    const nowMs = performance.now();
    // One success is no sign of recovery: reads often pass while writes are throttled.
    const hadRecovered = nowMs > this.resumeAtMs + this.pauseMs + 2 * this.tickMs;
    this.pauseMs = Math.min(LONGEST_PAUSE_MS, 2 * (hadRecovered ? this.tickMs : this.pauseMs));
    // The jitter keeps many clients of one account from coming back together.
    const jitteredMs = this.pauseMs * (1 + Math.random() / 4);
    this.resumeAtMs = nowMs + Math.max(jitteredMs, Math.min(LONGEST_RETRY_AFTER_MS, throttled.retryAfterMs));
    this.throttled = throttled;
  }
}
