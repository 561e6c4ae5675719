import { RunError } from '@cloudtick/kernel';
import type { WorkProgress } from '../answers.ts';
import type { Control } from './messages.ts';

const REPORT_EVERY_MS = 200;

/** How work in progress reports to the page, and is paused or cancelled from it. */
export class Steering {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private pause?: { over: Promise<void>; end(): void };
  private reportedMs = performance.now();

  constructor(readonly send: (progress: WorkProgress) => void) {}

  apply(control: Control): void {
    if (control === 'cancel') this.controller.abort(new RunError('Cancelled.'));
    this.pause?.end();
    this.pause = undefined;
    if (control !== 'pause') return;
    let end = () => {};
    const over = new Promise<void>((resolve) => {
      end = resolve;
    });
    this.pause = { over, end };
  }

  /** Call it often: `describe` runs only when a report is due. While paused, it returns a promise to wait for. */
  report(describe: () => WorkProgress): Promise<void> | undefined {
    if (performance.now() - this.reportedMs >= REPORT_EVERY_MS) {
      this.reportedMs = performance.now();
      this.send(describe());
    }
    return this.pause?.over;
  }
}
