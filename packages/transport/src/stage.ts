import { deserialize, serialize } from 'node:v8';
import { State } from '@cloudtick/kernel';
import type { Actor, ActorContext, Address, Body, RunSetup, Send } from '@cloudtick/protocol';
import { parseAddress } from '@cloudtick/protocol';

/** How long the stage may keep the event loop to itself, and how often it looks at the clock. */
const SLICE_MS = 10;
const MESSAGES_PER_LOOK = 512;

/** Carries messages to actors on other stages. It must have encoded `body` by the time it returns. */
export type Uplink = (sender: Address, receiver: Address, body: Body) => void;

export type ActorFactory = (address: Address, context: ActorContext) => Actor;

interface Seat {
  address: Address;
  actor?: Actor;
  receive?: Actor['receive'];
  state?: State;
}

interface Letter {
  seat: Seat;
  sender: Address;
  /** Cleared on delivery. */
  body?: Body;
  next?: Letter;
}

/**
 * The actors of one run that live in this process, and the one loop that delivers their messages.
 * Between two of them a message is passed as it is; any other goes to the uplink.
 */
export class Stage {
  /** Rejects when an actor throws or `fail` is called. Nothing is delivered after that. */
  readonly failure: Promise<never>;
  readonly fail: (cause: unknown) => void;
  private readonly seats = new Map<Address, Seat>();
  private first: Letter | undefined;
  private last: Letter | undefined;
  private busy = false;
  private stopped = false;
  private messagesToLook = MESSAGES_PER_LOOK;
  private sliceEndsAt = 0;

  constructor(
    private readonly setup: RunSetup,
    private readonly createActor: ActorFactory,
    private readonly uplink?: Uplink,
  ) {
    let reject!: (cause: unknown) => void;
    this.failure = new Promise((_, rejectFailure) => {
      reject = rejectFailure;
    });
    this.failure.catch(() => {});
    this.fail = (cause) => {
      this.stopped = true;
      reject(cause);
    };
  }

  /** Creates the actor at `address`, afresh or from a snapshot, in place of any that was there. */
  spawn(address: Address, snapshot?: Uint8Array): void {
    const seat = this.seat(address);
    const state = new State(snapshot && deserialize(Buffer.from(snapshot)));
    const channelTo = (receiver: Address) => this.channel(address, receiver);
    void seat.actor?.close?.();
    seat.state = state;
    this.attach(
      address,
      this.createActor(address, { ...this.setup, shard: parseAddress(address).shard, state, channelTo }),
    );
  }

  /** Seats an endpoint that has no state to save. */
  attach(address: Address, actor: Actor): void {
    Object.assign(this.seat(address), { actor, receive: actor.receive.bind(actor) });
  }

  /** Valid only while every actor of the run is at rest. */
  snapshot(address: Address): Uint8Array {
    return serialize(this.seat(address).state?.tree);
  }

  channel(sender: Address, receiver: Address): Send {
    const seat = this.seat(receiver);
    // A channel seldom has two messages on their way, so one letter serves again and again.
    const letter = blankLetter(seat, sender);
    return (body) => {
      if (seat.actor !== undefined) this.enqueue(letter.body === undefined ? letter : blankLetter(seat, sender), body);
      else if (this.uplink) this.uplink(sender, receiver, body);
      else throw new Error(`The ${sender} wrote to the ${receiver}, which this run does not have.`);
    };
  }

  /** Hands over a message that came from another stage. */
  deliver(sender: Address, receiver: Address, body: Body): void {
    this.enqueue(blankLetter(this.seat(receiver), sender), body);
  }

  async close(): Promise<void> {
    this.stopped = true;
    await Promise.all([...this.seats.values()].map(({ actor }) => actor?.close?.()));
  }

  private seat(address: Address): Seat {
    const seat = this.seats.get(address) ?? { address, actor: undefined, receive: undefined, state: undefined };
    this.seats.set(address, seat);
    return seat;
  }

  private enqueue(letter: Letter, body: Body): void {
    letter.body = body;
    letter.next = undefined;
    if (this.last !== undefined) this.last.next = letter;
    else this.first = letter;
    this.last = letter;
    if (!this.busy) this.drain();
  }

  /** Delivers until no letter is left, an actor returns a promise, or the event loop is owed a turn. */
  private readonly drain = (): void => {
    this.busy = true;
    try {
      for (let letter = this.first; letter !== undefined && !this.stopped; letter = this.first) {
        if (--this.messagesToLook === 0 && this.sliceIsOver()) {
          setImmediate(this.drain);
          return;
        }
        this.first = letter.next;
        if (this.first === undefined) this.last = undefined;
        const body = letter.body as Body;
        letter.body = undefined;
        const pending = letter.seat.receive?.(body, letter.sender);
        if (pending !== undefined) {
          pending.then(this.drain, this.fail);
          return;
        }
      }
      this.busy = false;
    } catch (cause) {
      this.fail(cause);
    }
  };

  private sliceIsOver(): boolean {
    this.messagesToLook = MESSAGES_PER_LOOK;
    const now = performance.now();
    if (now < this.sliceEndsAt) return false;
    this.sliceEndsAt = now + SLICE_MS;
    return true;
  }
}

function blankLetter(seat: Seat, sender: Address): Letter {
  return { seat, sender, body: undefined, next: undefined };
}
