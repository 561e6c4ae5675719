import { RunError } from '@cloudtick/kernel';
import { type Address, type Body, Envelope, Message } from '@cloudtick/protocol';
import type { Stage, Uplink } from '../stage.ts';
import type { Bus } from './bus.ts';

/** Joins one stage to the other stages of its run. */
export class Link {
  /** The latest tick that this side knows of. */
  tick = 0;
  private readonly sent = new Map<string, number>();
  private readonly received = new Map<string, number>();
  private readonly unsubscribes: (() => void)[] = [];
  private stage: Stage | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly run: string,
    private readonly epoch: number,
  ) {}

  /** Delivers what is sent to `addresses` to the stage. */
  listen(stage: Stage, addresses: readonly Address[]): void {
    this.stage = stage;
    for (const address of addresses) {
      this.unsubscribes.push(
        this.bus.subscribe(this.subject(address), (bytes) => this.receive(stage, Envelope.decode(bytes))),
      );
    }
  }

  readonly uplink: Uplink = (sender, receiver, body: Body) => {
    const envelope = this.envelope(sender, receiver, { $case: 'message', value: { body } });
    const bytes = Envelope.encode(envelope).finish();
    if (bytes.length <= this.bus.maxPayload) this.bus.publish(this.subject(receiver), bytes);
    else {
      const name = `${this.run}/${this.epoch}/${sender}/${receiver}/${envelope.sequence}`;
      this.bus
        .put(name, Message.encode({ body }).finish())
        .then(() => this.publish({ ...envelope, content: { $case: 'stored', value: name } }))
        .catch(this.stage?.fail);
    }
  };

  reportFailure(sender: Address, reason: string): void {
    this.publish(this.envelope(sender, 'coordinator', { $case: 'failure', value: reason }));
  }

  close(): void {
    for (const unsubscribe of this.unsubscribes) unsubscribe();
  }

  private receive(stage: Stage, { epoch, tick, sender, receiver, sequence, content }: Envelope): void {
    const pair = `${sender}>${receiver}`;
    if (epoch !== this.epoch || sequence <= (this.received.get(pair) ?? 0)) return;
    this.received.set(pair, sequence);
    this.tick = Math.max(this.tick, tick);
    const deliver = ({ body }: Message) => body && stage.deliver(sender, receiver, body);
    if (content?.$case === 'message') deliver(content.value);
    else if (content?.$case === 'failure') stage.fail(new RunError(`The ${sender} failed: ${content.value}`));
    else if (content) this.collect(content.value).then(deliver, stage.fail);
  }

  private async collect(name: string): Promise<Message> {
    const message = Message.decode(await this.bus.get(name));
    await this.bus.delete(name);
    return message;
  }

  private envelope(sender: Address, receiver: Address, content: Envelope['content']): Envelope {
    const pair = `${sender}>${receiver}`;
    const sequence = (this.sent.get(pair) ?? 0) + 1;
    this.sent.set(pair, sequence);
    return { run: this.run, epoch: this.epoch, tick: this.tick, sender, receiver, sequence, content };
  }

  private publish(envelope: Envelope): void {
    this.bus.publish(this.subject(envelope.receiver), Envelope.encode(envelope).finish());
  }

  private subject(address: Address): string {
    return `cloudtick.run.${this.run}.to.${address}`;
  }
}
