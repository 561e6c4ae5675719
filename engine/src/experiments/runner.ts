import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { errorFromData, RunError } from '@cloudtick/kernel';
import type { RunResult, Summary } from '@cloudtick/results';
import type { ScenarioSource } from '@cloudtick/scenario';
import { builtIns, type Catalog } from '../catalog.ts';
import { FileCache } from '../prepare/files.ts';
import { prepareRun } from '../prepare/prepare.ts';
import { type Answer, type Batch, workThrough } from './lane.ts';
import { queriesIn } from './queries.ts';

export interface RunnerOptions {
  /** From `loadCatalog`, because other threads load its plug-ins again. */
  catalog?: Catalog;
  /** The calling thread's. */
  cache?: FileCache;
  /** How many runs go on at once. By default, one for each core. */
  threads?: number;
  /** Leaves the calling thread out of the runs, as a server would want. */
  inBackground?: boolean;
  signal?: AbortSignal;
  /** Called after each run, with the counts of the present batch. */
  onProgress?(done: number, total: number): void;
}

/** Does batches of runs on all cores. Its threads, with their files read and code compiled, serve every batch. */
export interface Runner {
  /** In the order of `sources`. Await one batch before starting the next; the first failure ends them all. */
  summaries(sources: readonly ScenarioSource[]): Promise<Summary[]>;
  results(sources: readonly ScenarioSource[]): Promise<RunResult[]>;
  /** Checks nothing first, and goes on after a failure. `hear` gets each answer as it comes, until the signal. */
  each(sources: readonly ScenarioSource[], hear: (answer: Answer<Summary>) => void): Promise<void>;
}

/** Lends `use` a runner, and ends its threads afterwards. */
export async function withRunner<T>(options: RunnerOptions, use: (runner: Runner) => Promise<T>): Promise<T> {
  const runner = new ThreadRunner(options);
  try {
    return await use(runner);
  } finally {
    await runner.close();
  }
}

/** Throws the first fault in any of the scenarios, so that no run is wasted. */
async function checkVariants(
  sources: readonly ScenarioSource[],
  { catalog, cache = new FileCache(), signal }: Pick<RunnerOptions, 'catalog' | 'cache' | 'signal'>,
): Promise<void> {
  const checked = new Set<string>();
  for (const source of sources) {
    // A valid seed cannot make a scenario wrong, and checking each would generate every workload twice.
    const { seed, ...rest } = Object(source.data);
    const key = JSON.stringify([source.folder, rest, Number.isSafeInteger(seed) && seed >= 0 ? 0 : seed]);
    if (checked.has(key)) continue;
    checked.add(key);
    signal?.throwIfAborted();
    await prepareRun(source, { catalog, cache });
  }
}

/** Such runs stay on one thread: each thread would ask again, at another time, and be given other data. */
function asksServer({ data }: ScenarioSource): boolean {
  return queriesIn(data).length > 0;
}

class ThreadRunner implements Runner {
  private readonly workers: Worker[] = [];
  private readonly stop = new AbortController();
  private readonly context;
  /** Where answers go. */
  private hear: (answer: Answer) => void = () => {};
  /** Rejects if a thread dies, with runs that will never be answered. */
  private readonly crash: Promise<never>;
  private crashed!: (cause: unknown) => void;

  constructor(private readonly options: RunnerOptions) {
    const { catalog = builtIns, cache = new FileCache(), signal } = options;
    this.context = { catalog, cache, signal: AbortSignal.any([this.stop.signal, ...(signal ? [signal] : [])]) };
    this.crash = new Promise((_, reject) => {
      this.crashed = reject;
    });
    this.crash.catch(() => {});
  }

  summaries(sources: readonly ScenarioSource[]): Promise<Summary[]> {
    return this.all(sources, false);
  }

  results(sources: readonly ScenarioSource[]): Promise<RunResult[]> {
    return this.all(sources, true);
  }

  each(sources: readonly ScenarioSource[], hear: (answer: Answer<Summary>) => void): Promise<void> {
    return this.run(sources, false, hear);
  }

  async close(): Promise<void> {
    this.stop.abort();
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }

  private async all<T>(sources: readonly ScenarioSource[], wholeResults: boolean): Promise<T[]> {
    // Threads start while the variants are checked.
    if (!sources.some(asksServer)) this.hire(sources.length);
    await checkVariants(sources, this.context);
    const values = new Array<T>(sources.length);
    await this.run<T>(sources, wholeResults, (answer) => {
      if ('error' in answer) throw errorFromData(answer.error);
      values[answer.index] = answer.value;
    });
    return values;
  }

  private async run<T>(sources: readonly ScenarioSource[], wholeResults: boolean, hear: (answer: Answer<T>) => void) {
    const { context, options } = this;
    context.signal.throwIfAborted();
    if (sources.length === 0) return;
    const staysHere = sources.some(asksServer);
    if (!staysHere) this.hire(sources.length);
    const cursor = new Int32Array(new SharedArrayBuffer(4));
    const batch = { scenarios: sources.map((source) => source.toData()), cursor, wholeResults };
    const answered = this.gather(batch, hear as (answer: Answer) => void);
    for (const worker of staysHere ? [] : this.workers) worker.postMessage(batch);
    if (staysHere || !options.inBackground) workThrough(batch, context, this.hear).catch(this.crashed);
    await Promise.race([answered, this.crash]);
    context.signal.throwIfAborted();
  }

  /** Resolves once every claimed run has answered: a thread must not be ended while it is in native code. */
  private gather({ scenarios, cursor }: Batch, hear: (answer: Answer) => void): Promise<void> {
    const { signal } = this.context;
    let due = scenarios.length;
    let heard = 0;
    return new Promise((resolve) => {
      const settle = () => {
        if (heard < due) return;
        signal.removeEventListener('abort', callOff);
        resolve();
      };
      const callOff = () => {
        due = Math.min(due, Atomics.exchange(cursor, 0, scenarios.length));
        for (const worker of this.workers) worker.postMessage('stop');
        settle();
      };
      signal.addEventListener('abort', callOff);
      this.hear = (answer) => {
        heard++;
        try {
          signal.throwIfAborted();
          hear(answer);
          this.options.onProgress?.(heard, scenarios.length);
        } catch (cause) {
          this.stop.abort(cause);
        }
        settle();
      };
    });
  }

  private hire(runs: number): void {
    const { threads = availableParallelism(), inBackground } = this.options;
    while (this.workers.length < Math.min(threads, runs) - (inBackground ? 0 : 1)) {
      const worker = new Worker(new URL('experiment.worker.js', import.meta.url), {
        workerData: this.context.catalog.plugins,
      });
      worker.on('message', (answer: Answer) => this.hear(answer));
      worker.on('error', (cause) => this.crashed(new RunError(`A thread of the experiment failed: ${cause.message}`)));
      worker.on('exit', () => this.crashed(new RunError('A thread of the experiment ended early.')));
      this.workers.push(worker);
    }
  }
}
