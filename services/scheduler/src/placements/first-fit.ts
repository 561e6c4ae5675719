import { FitIndex } from '@cloudtick/capacity';
import type { PlacementDefinition } from '../policy.ts';

export const firstFit: PlacementDefinition = {
  name: 'first-fit',
  description: 'The lowest-numbered node with room.',
  create: () => new FitIndex(),
};
