import { CPU, DISK, GPU, type Ledger, MEMORY } from '@cloudtick/capacity';
import { reserve, type State } from '@cloudtick/kernel';
import { copyTags, noTags, RequestKind, type Requests } from '@cloudtick/protocol';

const DEFAULT_PRIORITY = 3;

/** What the scheduler knows of each live request, by id. It knows estimates, never run times. */
export class RequestBook {
  private readonly rows;

  constructor(
    state: State,
    private readonly ledger: Ledger,
  ) {
    this.rows = state.keep('rows', () => ({
      count: 0,
      kind: new Uint8Array(0),
      submitMs: new Float64Array(0),
      estimateMs: new Float64Array(0),
      ...noTags(),
    }));
  }

  add(submitted: Requests, row: number): number {
    const { rows } = this;
    const request = submitted.id[row];
    if (request >= rows.kind.length) reserve(rows, request + 1);
    rows.kind[request] = submitted.kind[row];
    rows.submitMs[request] = submitted.submitMs[row];
    rows.estimateMs[request] = submitted.estimateMs[row];
    copyTags(submitted, row, rows, request, rows.kind.length);
    this.ledger.setRequest(request, submitted, row);
    return request;
  }

  kind(request: number): RequestKind {
    return this.rows.kind[request] as RequestKind;
  }

  isTask(request: number): boolean {
    return this.rows.kind[request] <= RequestKind.SPANNING_TASK;
  }

  submitMs(request: number): number {
    return this.rows.submitMs[request];
  }

  /** On a node of speed 1. */
  estimateMs(request: number): number {
    return this.rows.estimateMs[request];
  }

  cpuMillis(request: number): number {
    return this.ledger.need(request, CPU);
  }

  memoryMib(request: number): number {
    return this.ledger.need(request, MEMORY);
  }

  gpuMillis(request: number): number {
    return this.ledger.need(request, GPU);
  }

  diskMib(request: number): number {
    return this.ledger.need(request, DISK);
  }

  /** 1 is the highest. */
  priority(request: number): number {
    return this.rows.priority?.[request] ?? DEFAULT_PRIORITY;
  }

  user(request: number): number {
    return this.rows.user?.[request] ?? 0;
  }

  jobType(request: number): number {
    return this.rows.jobType?.[request] ?? 0;
  }

  /** The estimated length of the longest chain of work that starts with this request. */
  pathMs(request: number): number {
    return this.rows.pathMs?.[request] ?? this.estimateMs(request);
  }

  qos(request: number, dimension: number): number {
    return this.rows.qos[dimension][request];
  }
}
