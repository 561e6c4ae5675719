import { InputError, RunError } from '@cloudtick/kernel';
import type { Checkpoint } from '@cloudtick/protocol';
import type { PreparedRun } from '../prepare/prepare.ts';
import { PRODUCT_VERSION } from '../version.ts';
import { CheckpointFile } from './file.ts';
import { identityOf } from './identity.ts';
import { CHECKPOINT_EVERY_MS } from './pace.ts';

export interface CheckpointOptions {
  /** In wall time. */
  everyMs?: number;
  /** Goes on from the folder's checkpoint, if it has one. */
  resume?: boolean;
  /** Hears where a resumed run starts from, and if a run cannot be saved. */
  onNotice?(text: string): void;
}

/** The run has ended early, and its checkpoint lets it go on. */
export class Resumable extends RunError {
  constructor(why: string, folder: string) {
    super(
      `${why}\n  To go on from its checkpoint, run the same command with --resume (the checkpoint is in ${folder}).`,
    );
  }
}

/** Keeps one run's checkpoint in its folder. */
export class Keeper {
  private identity: Promise<string> | undefined;

  private constructor(
    readonly file: CheckpointFile,
    readonly everyMs: number,
    readonly onNotice: CheckpointOptions['onNotice'],
    /** What the run goes on from. */
    public found: Checkpoint | undefined,
  ) {}

  static async open(folder: string, options: CheckpointOptions, onCluster: boolean): Promise<Keeper> {
    const { everyMs = CHECKPOINT_EVERY_MS, resume, onNotice } = options;
    const file = new CheckpointFile(folder);
    if (!resume && file.exists) {
      throw new InputError(
        folder,
        'holds an unfinished run',
        'Add --resume to go on with it, or choose another folder.',
      );
    }
    let found = await file.read();
    if (found && found.version !== PRODUCT_VERSION) {
      onNotice?.(`The checkpoint is from Cloudtick ${found.version}, so the run starts again from time 0.`);
      found = undefined;
    } else if (resume)
      onNotice?.(
        found ? `Going on with the run in ${folder}.` : 'There is no checkpoint, so the run starts from time 0.',
      );
    if (found && Boolean(found.clusterRun) !== onCluster) {
      const [where, mend] = onCluster ? ['in one process', 'Leave out --nats.'] : ['on a cluster', 'Add --nats.'];
      throw new InputError(folder, `holds a run that was started ${where}`, mend);
    }
    return new Keeper(file, everyMs, onNotice, found);
  }

  /** Refuses to go on with a checkpoint that another scenario left. */
  async check(run: PreparedRun): Promise<void> {
    this.identity = undefined;
    if (!this.found || this.found.identity === (await identityOf(run))) return;
    throw new InputError(
      this.file.folder,
      'holds a checkpoint of another scenario, or the input files or plug-ins have changed',
      'Leave out --resume, and choose another folder.',
    );
  }

  async save(run: PreparedRun, content: Partial<Pick<Checkpoint, 'snapshots' | 'clusterRun'>>): Promise<void> {
    this.identity ??= identityOf(run);
    const streamed = run.jobs.workloads === undefined;
    await this.file.write({ snapshots: {}, clusterRun: '', ...content, identity: await this.identity, streamed });
  }

  discard(): Promise<void> {
    this.found = undefined;
    return this.file.remove();
  }
}
