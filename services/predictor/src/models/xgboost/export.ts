import { encodeModel, floats, int, ints, strings, tensorInfo } from '../../onnx/model-file.ts';
import type { Forest, Tree } from './booster.ts';

/** An ONNX model with one output column per forest. */
export function exportForests(forests: Forest[], width: number): Promise<Uint8Array> {
  const nodes: { tree: number; id: number; feature: number; threshold: number; left: number; right: number }[] = [];
  const leaves: { tree: number; id: number; output: number; value: number }[] = [];
  const all = forests.flatMap(({ trees }, output) => trees.map((root) => ({ root, output })));
  for (const [tree, { root, output }] of all.entries()) {
    const queue: Tree[] = [root];
    for (const [id, node] of queue.entries()) {
      if ('value' in node) {
        nodes.push({ tree, id, feature: 0, threshold: 0, left: 0, right: 0 });
        leaves.push({ tree, id, output, value: node.value });
      } else nodes.push({ ...node, tree, id, left: queue.push(node.left) - 1, right: queue.push(node.right) - 1 });
    }
  }
  const attribute = [
    int('n_targets', forests.length),
    floats(
      'base_values',
      forests.map(({ base }) => base),
    ),
    ints(
      'nodes_treeids',
      nodes.map(({ tree }) => tree),
    ),
    ints(
      'nodes_nodeids',
      nodes.map(({ id }) => id),
    ),
    ints(
      'nodes_featureids',
      nodes.map(({ feature }) => feature),
    ),
    floats(
      'nodes_values',
      nodes.map(({ threshold }) => threshold),
    ),
    strings(
      'nodes_modes',
      nodes.map(({ left }) => (left === 0 ? 'LEAF' : 'BRANCH_LEQ')),
    ),
    ints(
      'nodes_truenodeids',
      nodes.map(({ left }) => left),
    ),
    ints(
      'nodes_falsenodeids',
      nodes.map(({ right }) => right),
    ),
    ints(
      'target_treeids',
      leaves.map(({ tree }) => tree),
    ),
    ints(
      'target_nodeids',
      leaves.map(({ id }) => id),
    ),
    ints(
      'target_ids',
      leaves.map(({ output }) => output),
    ),
    floats(
      'target_weights',
      leaves.map(({ value }) => value),
    ),
  ];
  return encodeModel({
    name: 'xgboost',
    node: [{ opType: 'TreeEnsembleRegressor', domain: 'ai.onnx.ml', input: ['input'], output: ['output'], attribute }],
    input: [tensorInfo('input', width)],
    output: [tensorInfo('output', forests.length)],
  });
}
