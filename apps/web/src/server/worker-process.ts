import { type ChildProcess, fork } from 'node:child_process';
import { errorFromData, RunError } from '@cloudtick/kernel';
import type { WorkProgress } from '../answers.ts';
import type { Control, FromWorker, Tasks, ToWorker, WorkerSetup } from '../worker/messages.ts';

interface Call {
  resolve(value: unknown): void;
  reject(cause: Error): void;
  onProgress?(progress: WorkProgress): void;
}

/**
 * A process with the engine loaded. Unlike a thread, it can be ended in the middle of native code, and
 * can run out of memory, without taking the server with it. It starts again when it is next needed.
 */
export class WorkerProcess {
  private child?: ChildProcess;
  private readonly calls = new Map<number, Call>();
  private lastId = 0;

  constructor(private readonly setup: WorkerSetup) {
    this.start();
  }

  call<Name extends keyof Tasks>(
    task: Name,
    input: Parameters<Tasks[Name]>[0],
    onProgress?: Call['onProgress'],
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    return new Promise((resolve, reject) => {
      this.calls.set(++this.lastId, { resolve, reject, onProgress } as Call);
      (this.child ?? this.start()).send({ id: this.lastId, task, input } satisfies ToWorker);
    });
  }

  control(control: Control): void {
    this.child?.send({ control } satisfies ToWorker);
  }

  kill(): void {
    this.child?.kill('SIGKILL');
  }

  private start(): ChildProcess {
    const child = fork(new URL('web.worker.js', import.meta.url), [JSON.stringify(this.setup)], {
      cwd: this.setup.workspace,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    child.on('message', (message: FromWorker) => {
      const call = this.calls.get(message.id);
      if ('progress' in message) return call?.onProgress?.(message.progress);
      this.calls.delete(message.id);
      return 'error' in message ? call?.reject(errorFromData(message.error)) : call?.resolve(message.value);
    });
    const ended = (how: unknown) => {
      if (this.child !== child) return;
      this.child = undefined;
      const cause = new RunError(`The simulator's process ended (${how}). It may have run out of memory.`);
      for (const { reject } of this.calls.values()) reject(cause);
      this.calls.clear();
    };
    child.on('error', ended).on('exit', (status, signal) => ended(signal ?? `status ${status}`));
    this.child = child;
    return child;
  }
}
