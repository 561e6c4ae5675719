import { reserve, type State } from '@cloudtick/kernel';
import { InstanceStatus, type Instances } from '@cloudtick/protocol';
import { nodeIdOf, Phase, type Request } from '../requests.ts';
import type { World } from '../world.ts';

/** One row for each attempt to run an instance, for runs that ask for it. */
export class InstanceLog {
  readonly rows: Instances;
  /** When each running request's present attempt began, by id. */
  private readonly startMs: Record<number, number>;

  constructor(
    state: State,
    private readonly world: World,
  ) {
    this.startMs = state.keep('startMs', () => ({}));
    this.rows = state.keep('rows', () => ({
      count: 0,
      task: new Int32Array(0),
      instance: new Int32Array(0),
      status: new Int32Array(0),
      node: new Int32Array(0),
      submitMs: new Float64Array(0),
      startMs: new Float64Array(0),
      endMs: new Float64Array(0),
      cpuMillis: new Int32Array(0),
    }));
  }

  started(request: Request): void {
    this.startMs[request.id] = this.world.clock.nowMs;
  }

  /** Call it while the request still holds its room. */
  add(request: Request, status: InstanceStatus, instance = request.instance): void {
    const { rows } = this;
    const { clock } = this.world;
    const ran = request.phase === Phase.RUNNING;
    const row = rows.count++;
    if (row === rows.task.length) reserve(rows, row + 1);
    rows.task[row] = request.owner;
    rows.instance[row] = instance;
    rows.status[row] = status;
    rows.node[row] = nodeIdOf(request);
    rows.submitMs[row] = request.submitMs;
    rows.startMs[row] = ran ? this.startMs[request.id] : Number.NaN;
    rows.endMs[row] = ran && status !== InstanceStatus.RUNNING ? clock.nowMs : Number.NaN;
    rows.cpuMillis[row] = request.cpuMillis;
  }
}
