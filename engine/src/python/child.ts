import { fileURLToPath } from 'node:url';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { InputError, MINUTE_MS, RunError } from '@cloudtick/kernel';
import { PluginCall, PluginReply } from '@cloudtick/protocol/plugin';
import { period } from '@cloudtick/scenario';

export interface RelaySetup {
  command: string;
  script: string;
  timeoutMs: number;
  port: MessagePort;
  /** Becomes 1 once the answer is on the port. */
  answered: Int32Array;
}

/** A reply's bytes, or how the child came to be gone. */
export type Answer = Uint8Array | string;

/** A Python process that is called synchronously, as policies are. It keeps no process of ours alive. */
export class PythonChild {
  isAlive = true;
  /** Instances whose end the child has yet to hear of. */
  readonly ended: number[] = [];
  private readonly port: MessagePort;
  private readonly answered = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly worker: Worker;
  private readonly timeoutMs: number;

  constructor(private readonly path: string) {
    const { CLOUDTICK_PYTHON, CLOUDTICK_PYTHON_TIMEOUT = '2m' } = process.env;
    const timeout = period
      .refine((ms) => ms <= 1440 * MINUTE_MS, 'is past the limit of 1d')
      .safeParse(CLOUDTICK_PYTHON_TIMEOUT);
    if (!timeout.success) throw new InputError('CLOUDTICK_PYTHON_TIMEOUT', timeout.error.issues[0].message);
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    this.timeoutMs = timeout.data;
    const workerData: RelaySetup = {
      command: CLOUDTICK_PYTHON || 'python3',
      script: fileURLToPath(new URL('../python/host.py', import.meta.url)),
      timeoutMs: this.timeoutMs,
      port: port2,
      answered: this.answered,
    };
    this.worker = new Worker(new URL('python.worker.js', import.meta.url), { workerData, transferList: [port2] });
    this.worker.unref();
  }

  call(instance: number, body: PluginCall['body']): PluginReply['body'] {
    if (!this.isAlive) throw new RunError(`${this.path}: Python is no longer running.`);
    Atomics.store(this.answered, 0, 0);
    this.port.postMessage(PluginCall.encode({ instance, ended: this.ended.splice(0), body }).finish());
    // The worker has the real deadline. This one is for a worker that has itself failed.
    const giveUpAtMs = performance.now() + this.timeoutMs + MINUTE_MS;
    // The notice of the last answer may come late, and wake us before this one.
    while (Atomics.wait(this.answered, 0, 0, giveUpAtMs - performance.now()) === 'ok');
    const answer: Answer = receiveMessageOnPort(this.port)?.message ?? 'Python could not be reached.';
    if (typeof answer === 'string') {
      this.close();
      throw new RunError(`${this.path}: ${answer}`);
    }
    const reply = PluginReply.decode(answer).body;
    if (reply?.$case === 'failure') throw new RunError(`${this.path}: ${reply.value}`);
    return reply;
  }

  /** The child exits when its pipe closes. */
  close(): void {
    this.isAlive = false;
    void this.worker.terminate();
  }
}
