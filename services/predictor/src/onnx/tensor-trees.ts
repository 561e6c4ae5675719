import { InputError } from '@cloudtick/kernel';
import { type Attribute, type Node, onnxFormat } from './format.ts';
import { Graph, int } from './graph.ts';

/** The first operator set that has every operation used here. */
const LEAST_OPSET = 11;
const MODES = ['LEAF', 'BRANCH_LT', 'BRANCH_LEQ'];

/**
 * The same model with its tree ensembles written as tensor operations. No GPU provider has the
 * ensemble operator, and the runtime would silently leave it on the CPU.
 */
export async function withTensorTrees(onnx: Uint8Array, place: string): Promise<Uint8Array> {
  const format = await onnxFormat();
  const model = format.decode('Model', onnx);
  const graph = new Graph(format, 'tensor_trees/');
  for (const bytes of model.graph.node) {
    const node = format.decode('Node', bytes);
    if (node.opType === 'TreeEnsembleRegressor') writeTrees(graph, node, place);
    else graph.node.push(bytes);
  }
  if (graph.initializer.length === 0) return onnx;
  const version = Math.max(LEAST_OPSET, ...model.opsetImport.map(({ domain, version }) => (domain ? 0 : version)));
  return format.encode('Model', {
    ...model,
    opsetImport: [{ domain: '', version }, ...model.opsetImport.filter(({ domain }) => domain)],
    graph: { ...model.graph, node: graph.node, initializer: [...model.graph.initializer, ...graph.initializer] },
  });
}

/** Every row walks down every tree at once, a level at a time. A leaf leads to itself. */
function writeTrees(graph: Graph, node: Node, place: string): void {
  const { roots, depth, feature, threshold, below, other, outputs, base } = flatten(node, place);
  const [input] = node.input;
  const ofRoots = (column: number[]) => roots.map((root) => column[root]);
  const choose = (values: string, thresholds: string, ifBelow: string, ifNot: string) =>
    graph.op('Where', [graph.op('Less', [values, thresholds]), ifBelow, ifNot]);
  let at = choose(
    graph.op('Gather', [input, graph.indices(ofRoots(feature))], [int('axis', 1)]),
    graph.floats(ofRoots(threshold)),
    graph.indices(ofRoots(below)),
    graph.indices(ofRoots(other)),
  );
  const tables =
    depth > 1 ? [graph.indices(feature), graph.floats(threshold), graph.indices(below), graph.indices(other)] : [];
  for (let level = 1; level < depth; level++) {
    const [features, thresholds, ifBelow, ifNot] = tables.map((table) => graph.op('Gather', [table, at]));
    at = choose(graph.op('GatherElements', [input, features], [int('axis', 1)]), thresholds, ifBelow, ifNot);
  }
  let sum = graph.floats(base);
  for (const [output, leafValues] of outputs.entries()) {
    const toOutput = roots.flatMap(() => outputs.map((_, each) => Number(each === output)));
    const leaves = graph.op('Gather', [graph.floats(leafValues), at]);
    const total = graph.op('MatMul', [leaves, graph.floats(toOutput, [roots.length, outputs.length])]);
    sum = graph.op('Add', [total, sum], [], output === outputs.length - 1 ? { output: node.output } : {});
  }
}

/** The ensemble's nodes as columns, with children as positions in those columns. */
function flatten({ attribute }: Node, place: string) {
  const named = (name: string): Partial<Attribute> => attribute.find((each) => each.name === name) ?? {};
  const ints = (name: string) => named(name).ints ?? [];
  const modes = named('nodes_modes').strings ?? [];
  const thresholds = named('nodes_values').floats ?? [];
  const aggregate = named('aggregate_function').s ?? 'SUM';
  const isPlain = ['SUM', 'AVERAGE'].includes(aggregate) && (named('post_transform').s ?? 'NONE') === 'NONE';
  if (!isPlain || thresholds.length !== modes.length || modes.some((mode) => !MODES.includes(mode))) {
    const expected = 'a sum or mean of trees that compare 32-bit floats with < or <=';
    throw new InputError(place, `its trees cannot run on a GPU: expected ${expected}`, 'Use the device cpu.');
  }
  const treeIds = ints('nodes_treeids');
  const positions = new Map(ints('nodes_nodeids').map((id, at) => [`${treeIds[at]}/${id}`, at]));
  const positionOf = (tree: number, id: number) => positions.get(`${tree}/${id}`) as number;
  const [below, other] = ['nodes_truenodeids', 'nodes_falsenodeids'].map((name) =>
    ints(name).map((id, at) => (modes[at] === 'LEAF' ? at : positionOf(treeIds[at], id))),
  );
  const roots = [...treeIds.keys()].filter((at) => treeIds[at] !== treeIds[at - 1]);
  const depthOf = (at: number): number =>
    modes[at] === 'LEAF' ? 0 : 1 + Math.max(depthOf(below[at]), depthOf(other[at]));
  const outputs = Array.from({ length: named('n_targets').i ?? 1 }, () => new Float64Array(modes.length));
  const [leafTrees, leafIds, leafOutputs] = ['target_treeids', 'target_nodeids', 'target_ids'].map(ints);
  for (const [leaf, weight] of (named('target_weights').floats ?? []).entries()) {
    outputs[leafOutputs[leaf]][positionOf(leafTrees[leaf], leafIds[leaf])] +=
      weight / (aggregate === 'SUM' ? 1 : roots.length);
  }
  return {
    roots,
    depth: roots.reduce((deepest, root) => Math.max(deepest, depthOf(root)), 0),
    feature: ints('nodes_featureids').map((feature, at) => (modes[at] === 'LEAF' ? 0 : feature)),
    threshold: thresholds.map((value, at) => (modes[at] === 'BRANCH_LEQ' ? nextFloat(value) : value)),
    below,
    other,
    outputs,
    base: outputs.map((_, output) => named('base_values').floats?.[output] ?? 0),
  };
}

/** The next 32-bit float up, so that `x < nextFloat(t)` is `x <= t`. After 0 it skips the tiny ones that GPUs flush. */
function nextFloat(value: number): number {
  if (value === 0) return 1.1754944e-38;
  const float = Float32Array.of(value);
  new Int32Array(float.buffer)[0] += Math.sign(value);
  return float[0];
}
