import { type ErrorData, errorToData } from '@cloudtick/kernel';
import type { RunResult, Summary } from '@cloudtick/results';
import { ScenarioSource, type SourceData } from '@cloudtick/scenario';
import { type RunOptions, runScenario } from '../run.ts';

/** Runs to share out. Every thread gets all of them, and claims the next through `cursor`. */
export interface Batch {
  scenarios: SourceData[];
  /** On shared memory, so that a thread never waits for a busy one to hand it work. */
  cursor: Int32Array;
  wholeResults: boolean;
}

/** Every run that was claimed gets one. */
export type Answer<Value = Summary | RunResult> = { index: number; value: Value } | { index: number; error: ErrorData };

/** One thread's part of a batch: it takes runs until none is left. */
export async function workThrough(
  { scenarios, cursor, wholeResults }: Batch,
  options: Pick<RunOptions, 'catalog' | 'cache' | 'signal'>,
  answer: (answer: Answer) => void,
): Promise<void> {
  for (let index = Atomics.add(cursor, 0, 1); index < scenarios.length; index = Atomics.add(cursor, 0, 1)) {
    await runScenario(new ScenarioSource(...scenarios[index]), options).then(
      (result) => answer({ index, value: wholeResults ? result : result.summary }),
      (cause) => answer({ index, error: errorToData(cause) }),
    );
    // Short runs never give the event loop a turn by themselves, and messages and signals need one.
    await new Promise(setImmediate);
  }
}
