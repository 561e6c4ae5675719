import { type Address, Envelope } from '@cloudtick/protocol';

/** How often a link's host must call `beat`. */
export const BEAT_MS = 100;
const FIRST_WAIT_BEATS = 3;
const LONGEST_WAIT_BEATS = 20;
/** The most envelopes on their way to one peer, so that a large message cannot flood the server. */
const WINDOW = 16;
const LARGEST_PIECE_BYTES = 512 * 1024;

/** Carries bytes, and may drop, repeat, delay and reorder them. */
export interface Wire {
  readonly maxPayload: number;
  publish(subject: string, bytes: Uint8Array): void;
  /** Returns a function that ends the subscription. */
  subscribe(subject: string, handle: (bytes: Uint8Array) => void): () => void;
}

/** One actor in one epoch of a run. */
export interface Post {
  run: string;
  epoch: number;
  address: Address;
}

export type Content = NonNullable<Envelope['content']>;

/** Both directions between this actor and one other. */
interface Peer {
  subject: string;
  /** Envelopes that the peer has not acknowledged, from number `acknowledged + 1` on. */
  outbox: Uint8Array[];
  acknowledged: number;
  waitedBeats: number;
  waitBeats: number;
  received: number;
  owesAcknowledgement: boolean;
  /** Envelopes that overtook an earlier one. */
  early: Map<number, Envelope>;
  pieces: Uint8Array[];
}

/** Delivers each message of an epoch once and in order, at any size, over a wire that promises none of that. */
export class Link {
  /** The latest tick that this side knows of. */
  tick = 0;
  readonly close: () => void;
  private readonly peers = new Map<Address, Peer>();

  constructor(
    private readonly wire: Wire,
    private readonly post: Post,
    private readonly deliver: (sender: Address, content: Content) => void,
  ) {
    this.close = wire.subscribe(this.subject(post.address), (bytes) => this.receive(Envelope.decode(bytes)));
  }

  send(receiver: Address, content: Content): void {
    const peer = this.peer(receiver);
    const bytes = this.encode(peer, content);
    if (bytes.length <= this.wire.maxPayload) {
      this.enqueue(peer, bytes);
      return;
    }
    const pieceBytes = Math.min(LARGEST_PIECE_BYTES, this.wire.maxPayload >> 1);
    for (let at = 0; at < bytes.length; at += pieceBytes) {
      const piece = { bytes: bytes.subarray(at, at + pieceBytes), last: at + pieceBytes >= bytes.length };
      this.enqueue(peer, this.encode(peer, { $case: 'piece', value: piece }));
    }
  }

  /** Sends again what has waited too long for its acknowledgement, and returns how many envelopes that was. */
  beat(): number {
    let resent = 0;
    for (const peer of this.peers.values()) {
      if (peer.owesAcknowledgement) this.acknowledge(peer);
      if (peer.outbox.length === 0 || ++peer.waitedBeats < peer.waitBeats) continue;
      peer.waitedBeats = 0;
      peer.waitBeats = Math.min(2 * peer.waitBeats, LONGEST_WAIT_BEATS);
      resent += this.publish(peer, 0, WINDOW);
    }
    return resent;
  }

  private receive(envelope: Envelope): void {
    const { epoch, sender, sequence } = envelope;
    if (epoch !== this.post.epoch) return;
    const peer = this.peer(sender);
    this.tick = Math.max(this.tick, envelope.tick);
    this.release(peer, envelope.acknowledged);
    if (sequence === 0) return;
    // The answer usually carries the acknowledgement; failing that, the next beat does.
    peer.owesAcknowledgement = true;
    if (sequence <= peer.received) return;
    if (sequence > peer.received + 1) {
      peer.early.set(sequence, envelope);
      return;
    }
    for (let next: Envelope | undefined = envelope; next; next = peer.early.get(peer.received + 1)) {
      peer.early.delete(++peer.received);
      this.open(peer, next);
    }
  }

  private open(peer: Peer, { sender, content }: Envelope): void {
    if (content?.$case === 'piece') {
      peer.pieces.push(content.value.bytes);
      this.acknowledge(peer);
      if (content.value.last) this.open(peer, Envelope.decode(Buffer.concat(peer.pieces.splice(0))));
    } else if (content) this.deliver(sender, content);
  }

  /** Forgets what the peer has, which makes room in the window. */
  private release(peer: Peer, acknowledged: number): void {
    const count = acknowledged - peer.acknowledged;
    if (count <= 0) return;
    peer.acknowledged = acknowledged;
    peer.outbox.splice(0, count);
    peer.waitedBeats = 0;
    peer.waitBeats = FIRST_WAIT_BEATS;
    this.publish(peer, WINDOW - count, WINDOW);
  }

  private enqueue(peer: Peer, bytes: Uint8Array): void {
    if (peer.outbox.push(bytes) > WINDOW) return;
    peer.owesAcknowledgement = false;
    this.wire.publish(peer.subject, bytes);
  }

  private publish({ subject, outbox }: Peer, from: number, to: number): number {
    const end = Math.min(to, outbox.length);
    for (let at = from; at < end; at++) this.wire.publish(subject, outbox[at]);
    return end - from;
  }

  private acknowledge(peer: Peer): void {
    peer.owesAcknowledgement = false;
    this.wire.publish(peer.subject, this.encode(peer, undefined));
  }

  private encode(peer: Peer, content: Content | undefined): Uint8Array {
    const { run, epoch, address: sender } = this.post;
    const sequence = content ? peer.acknowledged + peer.outbox.length + 1 : 0;
    const envelope = { run, epoch, tick: this.tick, sender, sequence, acknowledged: peer.received, content };
    return Envelope.encode(envelope).finish();
  }

  private peer(address: Address): Peer {
    const known = this.peers.get(address);
    if (known) return known;
    const peer: Peer = {
      subject: this.subject(address),
      outbox: [],
      acknowledged: 0,
      waitedBeats: 0,
      waitBeats: FIRST_WAIT_BEATS,
      received: 0,
      owesAcknowledgement: false,
      early: new Map(),
      pieces: [],
    };
    this.peers.set(address, peer);
    return peer;
  }

  private subject(address: Address): string {
    return `cloudtick.to.${this.post.run}.${address}`;
  }
}
