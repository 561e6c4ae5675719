import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from '@cloudtick/protocol';
import type { Reading } from '@cloudtick/protocol/provider';
import { BackOff } from './back-off.ts';
import { Guard, type Rules } from './guard.ts';
import type { Cloud } from './observed-datacenter.ts';
import { CloudError, type Provider, type Size } from './provider.ts';

/** `reported` is what would have been done, and `attempted` precedes each write. */
export type ActionOutcome = 'reported' | 'held' | 'attempted' | 'applied' | 'failed';

export type CloudEvent =
  | { event: ActionOutcome; from: number; wanted: number; to: number; note?: string }
  | { event: 'trouble' | 'recovered'; subject: Subject; note?: string };

type Subject = 'demand' | 'target' | 'control' | 'claim';

export interface LiveSettings {
  provider: Provider;
  /** In the target's unit. */
  readDemand(): Promise<number>;
  rules: Rules;
  /** The name under which to claim the target. Without one, nothing is ever written. */
  holder: string | undefined;
  /** How long one call may take. */
  timeoutMs: number;
  /** The Unix time of the run's time 0. */
  originMs: number;
  /** Counted from the end of the warm-up. */
  durationMs: number;
  signal: AbortSignal;
  /** If this throws, the run ends: no write goes unrecorded. */
  onEvent(event: CloudEvent): void;
  onReading(reading: Reading): void;
}

/** One real target on the wall clock: each tick it acts on the last decision, waits, and looks again. */
export class LiveCloud implements Cloud {
  readonly signal: AbortSignal;
  private readonly guard: Guard;
  private readonly providerCalls: BackOff;
  private readonly demandCalls: BackOff;
  private readonly troubles = new Map<Subject, string | undefined>();
  /** A claim outlasts a tick whose every call is slow. A reading may be acted on for as long. */
  private readonly claimMs: number;
  /** What the last tick saw, if it looked. */
  private seen: { atMs: number; size: Size | undefined; hasDemand: boolean } | undefined;
  private hasClaimed = false;
  private endMs: number | undefined;

  constructor(private readonly settings: LiveSettings) {
    const { rules, timeoutMs } = settings;
    this.signal = settings.signal;
    this.guard = new Guard(rules);
    this.providerCalls = new BackOff(rules.tickMs);
    this.demandCalls = new BackOff(rules.tickMs);
    this.claimMs = 2 * rules.tickMs + 3 * timeoutMs;
  }

  async advance(nowMs: number, untilMs: number, command: Command | undefined): Promise<Reading | undefined> {
    const { rules, originMs, durationMs, signal, onReading } = this.settings;
    this.endMs ??= Math.max(nowMs, Date.now() - originMs) + durationMs;
    const { endMs } = this;
    if (!signal.aborted) await this.act(command);
    const timeMs = Math.min(untilMs, nowMs + rules.tickMs);
    const earlyMs = originMs + timeMs - Date.now();
    if (timeMs <= endMs && earlyMs > 0) await sleep(earlyMs, undefined, { signal }).catch(() => {});
    if (timeMs > endMs || signal.aborted) return undefined;
    this.seen = undefined;
    // After a stall, the ticks that were missed pass unseen. Looking at each would allow a burst of steps.
    const reading = earlyMs <= -rules.tickMs / 2 ? { timeMs } : await this.look(timeMs);
    onReading(reading);
    return reading;
  }

  /** Gives up the claim, so that a successor need not wait for it to lapse. */
  async release(): Promise<void> {
    const { provider, holder } = this.settings;
    if (holder && this.hasClaimed) await this.ask('claim', this.providerCalls, () => provider.claim(holder, 0));
  }

  private async look(timeMs: number): Promise<Reading> {
    const { provider, readDemand } = this.settings;
    const atMs = Date.now();
    const [size, demand] = await Promise.all([
      this.ask('target', this.providerCalls, () => provider.read()),
      this.ask('demand', this.demandCalls, readDemand),
    ]);
    if (size) this.notice('control', size.handsOff || undefined);
    this.seen = { atMs, size, hasDemand: demand !== undefined };
    this.guard.observe(timeMs, size, demand !== undefined);
    return { timeMs, demand, replicas: size?.replicas, ready: size?.ready };
  }

  private async act(command: Command | undefined): Promise<void> {
    const { provider, holder, onEvent } = this.settings;
    if (!this.seen?.size) return;
    const { atMs, size, hasDemand } = this.seen;
    const obstacle = holder && (size.handsOff || (await this.claim(holder)));
    if (!command) return;
    const from = size.replicas;
    const wanted = command.replicas;
    const { to, rule } = this.guard.judge(wanted, size, hasDemand);
    const hold = (note?: string) => onEvent({ event: 'held', from, wanted, to: from, note });
    const tell = (event: ActionOutcome, note = rule) => onEvent({ event, from, wanted, to, note });
    if (obstacle) return hold(obstacle);
    if (to === from) return hold(rule);
    if (!holder) return tell('reported');
    if (Date.now() - atMs > this.claimMs - this.settings.timeoutMs) return hold('the decision came too late');
    tell('attempted');
    this.guard.expect(to);
    const failure = await this.providerCalls.call(() => provider.scale(from, to)).then(() => undefined, messageOf);
    if (failure === undefined) tell('applied');
    else tell('failed', failure);
  }

  /** Takes or renews the claim, or says why this instance may not act. */
  private async claim(holder: string): Promise<string | undefined> {
    this.hasClaimed = true;
    const obstacle = await this.providerCalls
      .call(() => this.settings.provider.claim(holder, this.claimMs))
      .then((found) => {
        if (found === holder) return undefined;
        return found ? `another instance is acting: ${found}` : 'the claim is not yet confirmed';
      }, messageOf);
    this.notice('claim', obstacle);
    return obstacle;
  }

  private async ask<T>(subject: Subject, calls: BackOff, question: () => Promise<T>): Promise<T | undefined> {
    const { answer, trouble } = await calls.call(question).then(
      (answer) => ({ answer, trouble: undefined }),
      (cause) => ({ answer: undefined, trouble: messageOf(cause) }),
    );
    this.notice(subject, trouble);
    return answer;
  }

  /** Tells of a trouble when it begins, changes or ends. */
  private notice(subject: Subject, trouble: string | undefined): void {
    if (trouble === this.troubles.get(subject)) return;
    this.troubles.set(subject, trouble);
    this.settings.onEvent({ event: trouble ? 'trouble' : 'recovered', subject, note: trouble });
  }
}

function messageOf(cause: unknown): string {
  if (cause instanceof CloudError) return cause.message;
  throw cause;
}
