import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { castOf, conduct } from '@cloudtick/coordinator';
import { RunError } from '@cloudtick/kernel';
import { Outcome, type RunRecord, type Stepped, Wish } from '@cloudtick/protocol';
import { RunProgress, RunState } from '@cloudtick/protocol/control';
import type { ShownRun } from '@cloudtick/telemetry/metrics';
import type { Outpost } from '@cloudtick/transport';
import { CheckpointPace } from '../../checkpoints/pace.ts';
import { type Progress, progressMeter } from '../../progress.ts';
import { type Host, hostActor } from '../host.ts';
import { objects, subjects } from '../names.ts';
import { BRIEF_PATIENCE_MS } from '../offers.ts';
import type { Change } from '../records.ts';
import { recruit } from '../recruit.ts';
import { unlessAborted } from '../unless-aborted.ts';

const TELL_PROGRESS_MS = 100;
const RECORD_PROGRESS_MS = 1000;
/** The record is written every second, so it carries no more targets than this. */
const TARGETS_TOLD = 100;

/** The epoch was ended on purpose, and the run can go on from its checkpoint. */
export class Released extends RunError {}

/** One attempt at a run: from its last checkpoint, with newly recruited actors, until it ends or one is lost. */
export class Epoch {
  private readonly over = new AbortController();
  private readonly pace: CheckpointPace;
  private readonly shown: ShownRun;
  private steps: number;
  private toldAt = -Infinity;
  private started = false;
  private running = false;
  /** Whether a process that hosts part of the run is shutting down. */
  private mustMove = false;
  private wake = () => {};

  constructor(
    private readonly host: Host,
    /** Its wishes are kept up to date. */
    private record: RunRecord,
  ) {
    setMaxListeners(0, this.over.signal);
    this.pace = new CheckpointPace(record.checkpointEveryMs);
    this.shown = { name: record.name, progress: record.progress };
    this.steps = record.checkpointSteps;
  }

  /** Resolves once the outcome is in the store. */
  async run(): Promise<void> {
    const { host, over } = this;
    const hide = host.metrics.world.show(this.shown);
    host.leaving.addEventListener('abort', this.move, { signal: over.signal });
    if (host.leaving.aborted) this.move();
    try {
      await unlessAborted(Promise.race([this.conduct(), this.followWishes(), this.recordProgress()]), over.signal);
    } finally {
      over.abort(new Released('The epoch is over.'));
      this.pace.stop();
      this.countAsRunning(false);
      hide();
    }
  }

  /** Changes the record, as long as this epoch is still the run's. */
  async change(change: Change, quietly = false): Promise<RunRecord | undefined> {
    const { steps, shown } = this;
    const own: Change = (now) => (this.holds(now) ? { steps, progress: shown.progress, ...change(now) } : undefined);
    return this.host.records.change(this.record.id, own, { quietly });
  }

  private async conduct(): Promise<void> {
    const { host, record, over } = this;
    const { outpost, setup } = await hostActor(host, record, 'coordinator', over.signal, this.move);
    const others = castOf(setup.spec).filter((address) => address !== 'coordinator');
    host.metrics.runsWaiting.inc();
    const recruited = recruit(host.bus, record, others, record.epoch > 1 ? record.patienceMs : BRIEF_PATIENCE_MS, over);
    await recruited.finally(() => host.metrics.runsWaiting.dec());
    await this.change(() => ({ state: RunState.RUNNING, problem: '' }));
    this.started = true;
    this.countAsRunning(true);

    const progressOf = progressMeter(setup.spec, record.lastInputMs);
    const outcome = await conduct(outpost.stage, [], (stepped: Stepped) => {
      outpost.link.tick = ++this.steps;
      host.metrics.ticks.inc();
      const stays = this.pace.due || this.mustMove || this.record.wish !== Wish.RUN;
      if (stays || performance.now() - this.toldAt >= TELL_PROGRESS_MS) this.tell(progressOf(stepped));
      return stays ? this.stayAtRest(outpost, others) : undefined;
    });
    this.shown.progress &&= { ...this.shown.progress, simulatedMs: outcome.endMs, share: 1 };
    await host.store.put(objects.outcome(record.id, record.epoch), Outcome.encode(outcome).finish());
  }

  /** Does what can be done only between ticks: saving, pausing and letting go. */
  private async stayAtRest(outpost: Outpost, others: string[]): Promise<void> {
    for (let paused = false; ; ) {
      this.over.signal.throwIfAborted();
      const { wish, pauseAtStep } = this.record;
      const letsGo = this.mustMove || wish === Wish.STOP;
      const pauses = wish === Wish.PAUSE && this.steps >= pauseAtStep;
      const woken = new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      if (letsGo || this.pace.due) await this.checkpoint(outpost, others);
      if (letsGo) throw new Released('A process is shutting down.');
      if (pauses !== paused) await this.change((now) => this.pausing(now, pauses));
      this.countAsRunning(!pauses);
      if (!pauses) return;
      paused = true;
      await unlessAborted(woken, this.over.signal);
    }
  }

  /** The step is written down, so that a recovery replays up to the same place. */
  private pausing({ pauseAtStep }: RunRecord, pauses: boolean): Partial<RunRecord> {
    return pauses
      ? { state: RunState.PAUSED, pauseAtStep: Math.max(pauseAtStep, this.steps) }
      : { state: RunState.RUNNING };
  }

  private async checkpoint(outpost: Outpost, others: string[]): Promise<void> {
    const { host, record, steps } = this;
    const checkpoint = `${record.epoch}-${steps}`;
    let earlier = '';
    const tookMs = await this.pace.take(async () => {
      await outpost.save(checkpoint, others);
      const saved = await this.change((now) => {
        earlier ||= now.checkpoint;
        return { checkpoint, checkpointSteps: steps, starts: 0 };
      }, true);
      if (saved && earlier && earlier !== checkpoint) await host.store.remove(objects.checkpoint(record.id, earlier));
    });
    host.metrics.checkpointSeconds.observe(tookMs / 1000);
    host.logger.info({ run: record.id, steps, tookMs }, 'checkpoint saved');
  }

  private tell(progress: Progress): void {
    this.toldAt = performance.now();
    const told = { ...progress };
    this.shown.progress = { ...told, targets: told.targets.slice(0, TARGETS_TOLD) };
    this.host.bus.publish(subjects.progress(this.record.id), RunProgress.encode(this.shown.progress).finish());
  }

  private readonly move = (): void => {
    this.mustMove = true;
    if (!this.started) this.over.abort(new Released('A process is shutting down.'));
    this.wake();
  };

  private async followWishes(): Promise<void> {
    for await (const now of this.host.records.watch(this.record.id, this.over.signal)) {
      if (!now || !this.holds(now)) throw new Released('The run was cancelled, or has passed to another coordinator.');
      if (now.wish === Wish.STOP && !this.started) throw new Released('The run was stopped.');
      this.record = now;
      this.wake();
    }
  }

  private async recordProgress(): Promise<void> {
    for (;;) {
      await sleep(RECORD_PROGRESS_MS, undefined, { signal: this.over.signal });
      await this.change(() => ({}), true);
    }
  }

  private countAsRunning(wanted: boolean): void {
    const running = wanted && !this.over.signal.aborted;
    this.host.metrics.runsRunning.inc(Number(running) - Number(this.running));
    this.running = running;
  }

  private holds({ epoch, owner }: RunRecord): boolean {
    return epoch === this.record.epoch && owner === this.host.process;
  }
}
