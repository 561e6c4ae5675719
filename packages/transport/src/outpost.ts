import { RunError } from '@cloudtick/kernel';
import type { Address, Body, RunSetup } from '@cloudtick/protocol';
import { type Content, Link, type Post, type Wire } from './link.ts';
import { type ActorFactory, Stage } from './stage.ts';

export interface OutpostHooks {
  createActor: ActorFactory;
  /** Keeps this actor's part of a checkpoint. */
  store(checkpoint: string, snapshot: Uint8Array): Promise<void>;
  /** Another actor's process is shutting down. */
  onLeaving?(address: Address): void;
  onSend?(receiver: Address): void;
  onReceive?(sender: Address): void;
}

/** One actor on a stage of its own, linked to the other actors of its run. */
export class Outpost {
  readonly stage: Stage;
  readonly link: Link;
  private readonly saving = new Map<Address, () => void>();

  constructor(
    wire: Wire,
    private readonly post: Post,
    setup: RunSetup,
    private readonly hooks: OutpostHooks,
    snapshot?: Uint8Array,
  ) {
    this.stage = new Stage(setup, hooks.createActor, (_, receiver, body: Body) => {
      this.link.send(receiver, { $case: 'message', value: { body } });
      hooks.onSend?.(receiver);
    });
    this.stage.spawn(post.address, snapshot);
    this.link = new Link(wire, post, (sender, content) => this.receive(sender, content));
    if (post.address === 'coordinator') return;
    this.stage.failure.catch((cause: Error) =>
      this.link.send('coordinator', { $case: 'failure', value: cause.message }),
    );
  }

  /** Has this actor and the others store their snapshots. Every one of them must be at rest. */
  async save(checkpoint: string, others: readonly Address[]): Promise<void> {
    const answers = others.map((address) => new Promise<void>((resolve) => this.saving.set(address, resolve)));
    for (const address of others) this.link.send(address, { $case: 'save', value: checkpoint });
    await Promise.race([Promise.all([this.saveOwn(checkpoint), ...answers]), this.stage.failure]);
  }

  close(): Promise<void> {
    this.link.close();
    return this.stage.close();
  }

  private async saveOwn(checkpoint: string): Promise<void> {
    await this.hooks.store(checkpoint, this.stage.snapshot(this.post.address));
  }

  private receive(sender: Address, { $case, value }: Content): void {
    const { stage, link, hooks } = this;
    if ($case === 'message') {
      hooks.onReceive?.(sender);
      if (value.body) stage.deliver(sender, this.post.address, value.body);
    } else if ($case === 'save')
      this.saveOwn(value).then(() => link.send(sender, { $case: 'saved', value }), stage.fail);
    else if ($case === 'saved') this.saving.get(sender)?.();
    else if ($case === 'leaving') hooks.onLeaving?.(sender);
    else if ($case === 'failure') stage.fail(new RunError(`The ${sender} failed: ${value}`));
  }
}
