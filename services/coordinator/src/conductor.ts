import { type Actor, type Body, type Outcome, type Send, type Stepped, unexpected } from '@cloudtick/protocol';

const STEP: Body = { $case: 'step', value: {} };

/** Called whenever every actor is at rest. The run waits for a promise that it returns. */
export type AtRest = (progress: Stepped) => void | Promise<void>;

/** Paces a run from outside: it steps the coordinator until there is an outcome. */
export class Conductor implements Actor {
  constructor(
    private readonly toCoordinator: Send,
    private readonly atRest: AtRest | undefined,
    private readonly finished: (outcome: Outcome) => void,
  ) {}

  step(): void {
    this.toCoordinator(STEP);
  }

  receive(body: Body): void | Promise<void> {
    if (body.$case !== 'stepped') unexpected(body, 'conductor');
    if (body.value.outcome) return this.finished(body.value.outcome);
    const pause = this.atRest?.(body.value);
    return pause ? pause.then(() => this.step()) : this.step();
  }
}
