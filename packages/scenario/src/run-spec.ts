import type { ScalerBlock } from './policy.ts';
import type { Scenario } from './scenario.ts';

/** Something whose size a scaler sets. Targets are numbered in order, services first. */
export interface Target {
  name: string;
  /** The datacenter that it runs in. */
  shard: number;
  /** The unit of its demand and capacity. */
  unit: 'rps' | 'cores';
  /** What one ready replica serves. */
  capacity: number;
  startupMs: number;
  min: number;
  max: number;
  initial: number;
  /** When its demand ends. */
  endMs: number;
  /** The Unix time of simulated time 0. */
  originMs: number;
  scaler: ScalerBlock;
  /** How far ahead its scaler needs forecasts; 0 for none. */
  horizonMs: number;
}

/** A scenario and the facts that were derived from its files: all that actors are told. It is JSON. */
export interface RunSpec {
  scenario: Scenario;
  targets: Target[];
  /** Whether a task's cores may be spread over nodes, as on the machines that write SWF logs. */
  tasksSpanNodes: boolean;
  /** The names that a task's `jobType` indexes. */
  jobTypes: string[];
  recordInstances: boolean;
}

/** The key of a target's demand among a run's series. */
export function demandKey(target: number): string {
  return `demand/${target}`;
}
