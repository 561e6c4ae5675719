import { fits } from '@cloudtick/capacity';
import type { Request } from '../records.ts';

const MOST_KEPT = 8;

/** Tasks that found no room in this pass. Room only shrinks in a pass, so no task that needs as much need look. */
export class Misfits {
  private readonly smallest: Request[] = [];

  /** With pools, what one job type finds says nothing of another. */
  constructor(private readonly hasPools: boolean) {}

  add(request: Request): void {
    const { smallest } = this;
    const larger = smallest.findIndex((misfit) => this.covers(request, misfit));
    if (larger >= 0) smallest[larger] = request;
    else if (smallest.length < MOST_KEPT) smallest.push(request);
  }

  rulesOut(request: Request): boolean {
    const { smallest } = this;
    for (let at = 0; at < smallest.length; at++) if (this.covers(smallest[at], request)) return true;
    return false;
  }

  private covers(misfit: Request, request: Request): boolean {
    return fits(misfit, request) && (!this.hasPools || misfit.tags.jobType === request.tags.jobType);
  }
}
