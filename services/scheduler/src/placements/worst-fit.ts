import type { PlacementDefinition } from '../policy.ts';
import { ByFreeCpu } from './by-free-cpu.ts';

export const worstFit: PlacementDefinition = {
  name: 'worst-fit',
  description: 'Of the nodes with room, the one with the most free cores. It spreads work out.',
  create: () => new ByFreeCpu(-1),
};
