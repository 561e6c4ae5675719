import { FitIndex } from '@cloudtick/capacity';
import type { PlacementDefinition } from '../policy.ts';
import type { Node } from '../records.ts';

export const nextFit: PlacementDefinition = {
  name: 'next-fit',
  description: 'The next node with room after the one that was chosen last, going round.',
  create(state) {
    const index = new FitIndex<Node>();
    const cursor = state.keep('cursor', () => ({ node: 0 }));
    return {
      open: (node) => index.open(node),
      update: (node) => index.update(node),
      close: (node) => index.close(node),
      find(request) {
        const node = index.find(request, cursor.node) ?? index.find(request);
        if (node) cursor.node = node.id + 1;
        return node;
      },
    };
  },
};
