import type { ModelDefinition } from './forecaster.ts';

/** Splits series into the groups that each get one model: as many as allowed, and of even size. */
export function shareOut<Member>(members: Member[], definition: ModelDefinition, mostModels: number): Member[][] {
  const isLearner = 'train' in definition;
  const most = isLearner && definition.pretrained ? 1 : isLearner && definition.shareable ? mostModels : Infinity;
  const count = Math.min(members.length, most);
  const startOf = (group: number) => Math.floor((group * members.length) / count);
  return Array.from({ length: count }, (_, group) => members.slice(startOf(group), startOf(group + 1)));
}
