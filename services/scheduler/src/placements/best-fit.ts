import type { PlacementDefinition } from '../policy.ts';
import { ByFreeCpu } from './by-free-cpu.ts';

export const bestFit: PlacementDefinition = {
  name: 'best-fit',
  description: 'Of the nodes with room, the one with the fewest free cores. It packs work tightly.',
  create: () => new ByFreeCpu(1),
};
