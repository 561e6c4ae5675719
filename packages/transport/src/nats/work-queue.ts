import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, type Consumer, nanos, RetentionPolicy } from 'nats';
import { subjectsIn } from './bucket.ts';
import type { Bus } from './bus.ts';

const STREAM = 'cloudtick-work';
/** A task goes to another worker once its own has been silent for this long. */
const LEASE_MS = 6000;
export const RENEW_LEASE_MS = 1000;
const PULL_MS = 1000;
const RETRY_MS = 200;
const MOST_IN_HAND = 100_000;
/** For tasks of a version whose workers are gone for good. */
const KEEP_MS = 30 * 86_400_000;

export interface Task {
  /** The dotted name that it was added under. */
  name: string;
  /** 1 unless a worker has died with it or given it back. */
  attempt: number;
  /** For `renewLease`. */
  lease: string;
  done(): void;
  giveBack(): void;
}

/** Tasks that wait in JetStream until a worker of the same version has finished them. */
export class WorkQueue {
  private constructor(
    private readonly bus: Bus,
    private readonly prefix: string,
    private readonly consumer: Consumer,
  ) {}

  static async open(bus: Bus, version: string): Promise<WorkQueue> {
    const lane = version.replace(/\W/g, '_');
    const prefix = `cloudtick.work.${lane}.`;
    const { streams, consumers } = await bus.manager();
    const consumer = await bus.setUp(async () => {
      await streams.info(STREAM).catch(() =>
        streams.add({
          name: STREAM,
          subjects: ['cloudtick.work.>'],
          retention: RetentionPolicy.Workqueue,
          max_age: nanos(KEEP_MS),
        }),
      );
      await consumers.info(STREAM, lane).catch(() =>
        consumers.add(STREAM, {
          durable_name: lane,
          filter_subject: `${prefix}>`,
          ack_policy: AckPolicy.Explicit,
          ack_wait: nanos(LEASE_MS),
          max_ack_pending: MOST_IN_HAND,
        }),
      );
      return bus.connection.jetstream().consumers.get(STREAM, lane);
    });
    return new WorkQueue(bus, prefix, consumer);
  }

  async add(name: string): Promise<void> {
    await this.bus.insist(() => this.bus.connection.jetstream().publish(this.prefix + name));
  }

  /** The tasks that match `pattern` and wait or are in a worker's hands. */
  async unfinished(pattern: string): Promise<string[]> {
    const subjects = await subjectsIn(this.bus, STREAM, this.prefix + pattern);
    return subjects.map((subject) => subject.slice(this.prefix.length));
  }

  /** The next task, if one comes within a second or so. */
  async take(): Promise<Task | undefined> {
    const message = await this.consumer.next({ expires: PULL_MS }).catch(() => sleep(RETRY_MS));
    if (!message) return undefined;
    return {
      name: message.subject.slice(this.prefix.length),
      attempt: message.info.deliveryCount,
      lease: (message as unknown as { reply: string }).reply,
      done: () => message.ack(),
      giveBack: () => message.nak(),
    };
  }
}

/** Says that a task is still in hand. Any connection may say so, such as one whose thread is not busy with it. */
export function renewLease(bus: Bus, lease: string): void {
  bus.publish(lease, Buffer.from('+WPI'));
}
