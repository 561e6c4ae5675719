/** Nodes in columns, the root first. A row goes to `left` if its feature is below the threshold, else to `left + 1`. */
export interface Tree {
  feature: number[];
  /** A branch's threshold, or a leaf's output. */
  value: number[];
  /** 0 marks a leaf. */
  left: number[];
}

export interface Forest {
  base: number;
  trees: Tree[];
}

/** The tree's output for the row that starts at `inputs[offset]`. */
function treeOutput({ feature, value, left }: Tree, inputs: Float32Array, offset: number): number {
  let node = 0;
  while (left[node] !== 0) node = left[node] + Number(inputs[offset + feature[node]] >= value[node]);
  return value[node];
}

export function forestOutput({ base, trees }: Forest, inputs: Float32Array, offset: number): number {
  return trees.reduce((sum, tree) => sum + treeOutput(tree, inputs, offset), base);
}

/** One forest that gives the weighted sum of several. */
export function blend(forests: Forest[], weights: number[]): Forest {
  return {
    base: forests.reduce((sum, { base }, at) => sum + weights[at] * base, 0),
    trees: forests.flatMap(({ trees }, at) =>
      (weights[at] === 0 ? [] : trees).map((tree) => ({
        ...tree,
        value: tree.value.map((value, node) => (tree.left[node] ? value : weights[at] * value)),
      })),
    ),
  };
}
