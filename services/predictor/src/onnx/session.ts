import type { InferenceSession, TensorConstructor } from 'onnxruntime-node';
import { withTensorTrees } from './tensor-trees.ts';

export type Device = 'cpu' | 'cuda' | 'webgpu';

/** Rows in one call. Trees as tensors need memory in proportion, and a GPU limits the size of one buffer. */
export const MOST_ROWS = 8192;
const FATAL_ONLY = 4;

/** A loaded ONNX model, whose first input takes a batch and whose first output answers for it. */
export class Session {
  private constructor(
    readonly runtime: InferenceSession,
    private readonly Tensor: TensorConstructor,
  ) {}

  /** `place` names the model in errors. */
  static async open(onnx: Uint8Array, device: Device, place = 'model'): Promise<Session> {
    // The runtime reads this as it loads.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    const { InferenceSession, Tensor, env } = (await import('onnxruntime-node')).default;
    // Every failure also arrives as an exception, which is worded better where it is caught.
    env.logLevel = 'fatal';
    const runtime = await InferenceSession.create(device === 'cpu' ? onnx : await withTensorTrees(onnx, place), {
      executionProviders: [device],
      // With more threads, sums over trees come out differently from run to run.
      intraOpNumThreads: 1,
      interOpNumThreads: 1,
      logSeverityLevel: FATAL_ONLY,
    });
    return new Session(runtime, Tensor);
  }

  /** `inputs` holds any number of items of the dimensions `dims`. */
  async run(
    inputs: Float32Array | Float64Array,
    dims: number[],
    mostItems = MOST_ROWS,
  ): Promise<Float32Array | Float64Array> {
    const { runtime } = this;
    const size = dims.reduce((product, length) => product * length);
    const items = inputs.length / size;
    if (items <= mostItems) {
      const type = inputs instanceof Float32Array ? 'float32' : 'float64';
      const outputs = await runtime.run({ [runtime.inputNames[0]]: new this.Tensor(type, inputs, [items, ...dims]) });
      return outputs[runtime.outputNames[0]].data as Float32Array | Float64Array;
    }
    let all: Float64Array | undefined;
    for (let first = 0; first < items; first += mostItems) {
      const outputs = await this.run(inputs.subarray(first * size, (first + mostItems) * size), dims, mostItems);
      all ??= new Float64Array((outputs.length / mostItems) * items);
      all.set(outputs, (first * all.length) / items);
    }
    return all as Float64Array;
  }

  close(): Promise<void> {
    return this.runtime.release();
  }
}
