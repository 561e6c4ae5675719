import type { State } from '@cloudtick/kernel';
import type { RunSpec } from '@cloudtick/scenario';
import type { Message } from './generated/cloudtick/v1/tick.ts';
import type { Series } from './generated/cloudtick/v1/workload.ts';

export const SERVICES = ['coordinator', 'datacenter', 'predictor', 'scaler', 'scheduler'] as const;
export type ServiceName = (typeof SERVICES)[number];

/** Beside the coordinator live two endpoints that do its I/O: one paces the run, one supplies tasks. */
export type Role = ServiceName | 'conductor' | 'feed';

/** A role, followed by the datacenter's number where each has its own: `scaler`, `scheduler-0`. */
export type Address = string;

export function addressOf(role: Role, shard: number): Address {
  return `${role}-${shard}`;
}

export function parseAddress(address: Address): { role: Role; shard: number } {
  const [role, shard = '0'] = address.split('-');
  return { role: role as Role, shard: Number(shard) };
}

export type Body = NonNullable<Message['body']>;

/** Sends to one fixed receiver. The buffers are lent: leave them alone until it has answered. */
export type Send = (body: Body) => void;

/** A state machine with no I/O. It answers each question once, possibly after asking its own. */
export interface Actor {
  receive(body: Body, sender: Address): void | Promise<void>;
  /** Frees what lies outside its state, such as an inference session. */
  close?(): void | Promise<void>;
}

/** What a run's actors are made from. None of it changes during the run. */
export interface RunSetup {
  spec: RunSpec;
  series: Record<string, Series>;
  files: Record<string, Uint8Array>;
}

export interface ActorContext extends RunSetup {
  /** Which datacenter this actor belongs to; 0 for those that serve them all. */
  shard: number;
  /** Empty at the start of a run, or what a snapshot held. */
  state: State;
  channelTo(receiver: Address): Send;
}

export function unexpected(body: Body, receiver: Role): never {
  throw new Error(`The ${receiver} cannot handle a "${body.$case}" message.`);
}
