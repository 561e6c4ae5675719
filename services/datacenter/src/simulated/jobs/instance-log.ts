import { CPU } from '@cloudtick/capacity';
import { reserve, type State } from '@cloudtick/kernel';
import { InstanceStatus, type Instances } from '@cloudtick/protocol';
import { Phase } from '../request-table.ts';
import type { World } from '../world.ts';

/** One row for each attempt to run an instance, for runs that ask for it. */
export class InstanceLog {
  readonly rows: Instances;

  constructor(
    state: State,
    private readonly world: World,
  ) {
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

  /** Call it while the request still holds its room. */
  add(request: number, status: InstanceStatus, instance = this.world.requests.rows.instance[request]): void {
    const { rows } = this;
    const { ledger, clock, requests } = this.world;
    const ran = requests.rows.phase[request] === Phase.RUNNING;
    const row = rows.count++;
    if (row === rows.task.length) reserve(rows, row + 1);
    rows.task[row] = requests.rows.owner[request];
    rows.instance[row] = instance;
    rows.status[row] = status;
    rows.node[row] = ledger.nodeOf(request);
    rows.submitMs[row] = requests.rows.submitMs[request];
    rows.startMs[row] = ran ? requests.rows.startMs[request] : Number.NaN;
    rows.endMs[row] = ran && status !== InstanceStatus.RUNNING ? clock.nowMs : Number.NaN;
    rows.cpuMillis[row] = ledger.need(request, CPU);
  }
}
