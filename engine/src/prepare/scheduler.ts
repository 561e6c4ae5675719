import { schedulerBlock } from '@cloudtick/scenario';
import type { Preparation } from './preparation.ts';

export function prepareScheduler(preparation: Preparation): void {
  const { scenario, catalog } = preparation;
  const { scheduler } = scenario;
  const policy = preparation.choose(catalog.schedulers, scheduler.policy, ['scheduler', 'policy']);
  preparation.choose(catalog.placements, scheduler.placement, ['scheduler', 'placement']);
  preparation.checkParams(policy, scheduler, schedulerBlock, ['scheduler']);
}
