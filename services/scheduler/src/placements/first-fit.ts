import { FitIndex } from '@cloudtick/capacity';
import type { PlacementDefinition } from '../policy.ts';

export const firstFit: PlacementDefinition = {
  name: 'first-fit',
  description: 'The lowest-numbered node with room.',
  create({ books }) {
    const index = new FitIndex();
    return {
      update: (node) => index.update(node, books.free),
      close: (node) => index.close(node),
      find: (request) => index.first(books.needs, request),
    };
  },
};
