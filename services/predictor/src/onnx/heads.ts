import type { Forest } from '../boosting/forest.ts';
import type { LinearModel } from '../linear/regression.ts';
import { floats, type Head, int, ints, strings } from './graph.ts';

/** The model's value as the first of `outputs` outputs, for rows of `width` features. The others are 0. */
export function linearHead({ weights, intercept }: LinearModel, width: number, outputs = 1): Head {
  const matrix = new Float64Array(width * outputs);
  for (const [feature, weight] of weights.entries()) matrix[feature * outputs] = weight;
  return (graph, rows) => graph.dense(rows, matrix, new Float64Array(outputs).fill(intercept, 0, 1));
}

export function sumOfHeads(first: Head, second: Head): Head {
  return (graph, rows) => graph.op('Add', [first(graph, rows), second(graph, rows)]);
}

/** One output for each forest. */
export function forestHead(forests: Forest[]): Head {
  const column = (): number[] => [];
  const nodes = {
    treeids: column(),
    nodeids: column(),
    featureids: column(),
    truenodeids: column(),
    falsenodeids: column(),
  };
  const leaves = { treeids: column(), nodeids: column(), ids: column() };
  const thresholds = column();
  const weights = column();
  let treeId = 0;
  for (const [output, { base, trees }] of forests.entries()) {
    // The base is written as a tree of one leaf, because an ensemble may not be empty.
    for (const { feature, value, left } of [{ feature: [0], value: [base], left: [0] }, ...trees]) {
      for (let node = 0; node < left.length; node++) {
        nodes.treeids.push(treeId);
        nodes.nodeids.push(node);
        nodes.featureids.push(feature[node]);
        nodes.truenodeids.push(left[node]);
        nodes.falsenodeids.push(left[node] && left[node] + 1);
        thresholds.push(left[node] && value[node]);
        if (left[node] !== 0) continue;
        leaves.treeids.push(treeId);
        leaves.nodeids.push(node);
        leaves.ids.push(output);
        weights.push(value[node]);
      }
      treeId++;
    }
  }
  const modes = nodes.truenodeids.map((left) => (left === 0 ? 'LEAF' : 'BRANCH_LT'));
  const attributes = [
    int('n_targets', forests.length),
    ...Object.entries(nodes).map(([name, values]) => ints(`nodes_${name}`, values)),
    ...Object.entries(leaves).map(([name, values]) => ints(`target_${name}`, values)),
    floats('nodes_values', thresholds),
    strings('nodes_modes', modes),
    floats('target_weights', weights),
  ];
  return (graph, rows) => graph.op('TreeEnsembleRegressor', [rows], attributes, { domain: 'ai.onnx.ml' });
}
