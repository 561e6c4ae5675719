import { add, dominantShare, type Resources, resources, subtract } from '@cloudtick/capacity';
import type { State } from '@cloudtick/kernel';
import type { SchedulerRules } from '@cloudtick/scenario';
import type { Totals } from '../books/totals.ts';
import type { Watcher } from '../policy.ts';
import { isTask, type Request } from '../records.ts';

/** Forgives the rounding in 1 - share. */
const SLACK = 1e-12;

interface Reservation {
  priority: number;
  share: number;
  /** What tasks of a lower priority hold, and how many of them run. */
  used: Resources;
  users: number;
}

/** Keeps a share of the cluster for high priorities, by capping what the lower ones may hold together. */
export class Reservations implements Watcher {
  /** The highest priority first. */
  private readonly all: Reservation[];

  constructor(
    rules: NonNullable<SchedulerRules['reservations']>,
    private readonly totals: Totals,
    state: State,
  ) {
    this.all = state.keep('all', () =>
      rules.map((rule) => ({ ...rule, used: resources(), users: 0 })).sort((a, b) => a.priority - b.priority),
    );
  }

  /** The reservation that keeps the task from starting, if any. One that is over a cap by itself runs alone. */
  blocking(request: Request): { priority: number } | undefined {
    if (!isTask(request)) return undefined;
    for (const reservation of this.all) {
      const { priority, share, used, users } = reservation;
      if (request.tags.priority <= priority || users === 0) continue;
      add(used, request);
      const isOver = dominantShare(used, this.totals.capacity) > 1 - share + SLACK;
      subtract(used, request);
      if (isOver) return reservation;
    }
    return undefined;
  }

  started(request: Request): void {
    this.count(request, add, 1);
  }

  leaving(request: Request): void {
    this.count(request, subtract, -1);
  }

  private count(request: Request, change: typeof add, users: number): void {
    for (const reservation of this.all) {
      if (request.tags.priority <= reservation.priority) continue;
      change(reservation.used, request);
      reservation.users += users;
    }
  }
}
