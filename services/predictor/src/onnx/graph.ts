import type { Attribute, Format, Node } from './format.ts';

const ELEMENT_TYPES = { Float32Array: 1, Int32Array: 6, BigInt64Array: 7 };

export const int = (name: string, i: number): Attribute => ({ name, type: 2, i });
export const floats = (name: string, values: number[]): Attribute => ({ name, type: 6, floats: values });
export const ints = (name: string, values: number[]): Attribute => ({ name, type: 7, ints: values });
export const strings = (name: string, values: string[]): Attribute => ({ name, type: 8, strings: values });

/** The part of a graph that turns rows of features into rows of outputs. It returns its output's name. */
export type Head = (graph: Graph, rows: string) => string;

/** Collects encoded nodes and constants. Each method returns the name of the value that it made. */
export class Graph {
  readonly node: Uint8Array[] = [];
  readonly initializer: Uint8Array[] = [];
  private names = 0;

  constructor(
    private readonly format: Format,
    private readonly prefix = '',
  ) {}

  op(opType: string, input: string[], attribute: Attribute[] = [], rest: Partial<Node> = {}): string {
    const name = this.freshName(opType);
    const node = { opType, name, input, attribute, output: [name], ...rest };
    this.node.push(this.format.encode('Node', node));
    return node.output[node.output.length - 1];
  }

  floats(values: ArrayLike<number>, dims = [values.length]): string {
    return this.constant(Float32Array.from(values), dims);
  }

  /** 32 bits wide, because GPUs have no wider integers. */
  indices(values: ArrayLike<number>): string {
    return this.constant(Int32Array.from(values), [values.length]);
  }

  reshape(input: string, dims: number[]): string {
    return this.op('Reshape', [input, this.sizes(dims)]);
  }

  /** Positions `from` up to `to` along the second axis. */
  slice(input: string, from: number, to: number): string {
    return this.op('Slice', [input, this.sizes([from]), this.sizes([to]), this.sizes([1])]);
  }

  /** `weights` has a row for each input, as long as `bias`. */
  dense(input: string, weights: ArrayLike<number>, bias: ArrayLike<number>): string {
    const product = this.op('MatMul', [input, this.floats(weights, [weights.length / bias.length, bias.length])]);
    return this.op('Add', [product, this.floats(bias)]);
  }

  /** Declares an input or output: a batch of tensors of these dimensions. */
  batchOf(name: string, dims: number[]): Uint8Array {
    const dim = [{ dimParam: 'batch' }, ...dims.map((dimValue) => ({ dimValue }))];
    const tensorType = { elemType: ELEMENT_TYPES.Float32Array, shape: { dim } };
    return this.format.encode('Value', { name, type: { tensorType } });
  }

  freshName(kind: string): string {
    return `${this.prefix}${kind}_${this.names++}`;
  }

  private sizes(values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt), [values.length]);
  }

  private constant(values: Float32Array | Int32Array | BigInt64Array, dims: number[]): string {
    const name = this.freshName('constant');
    const dataType = ELEMENT_TYPES[values[Symbol.toStringTag]];
    this.initializer.push(
      this.format.encode('Tensor', { name, dims, dataType, rawData: new Uint8Array(values.buffer) }),
    );
    return name;
  }
}
