import type { InferenceSession, TensorConstructor } from 'onnxruntime-node';

/** A loaded ONNX model with one input and one output. */
export class Session {
  private constructor(
    private readonly session: InferenceSession,
    private readonly Tensor: TensorConstructor,
  ) {}

  static async open(model: Uint8Array): Promise<Session> {
    // The runtime reads this as it loads.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    const { InferenceSession, Tensor } = (await import('onnxruntime-node')).default;
    // With more threads, sums over trees come out differently from run to run.
    return new Session(await InferenceSession.create(model, { intraOpNumThreads: 1, interOpNumThreads: 1 }), Tensor);
  }

  async run(inputs: Float32Array, rows: number): Promise<Float32Array> {
    const { session } = this;
    const outputs = await session.run({
      [session.inputNames[0]]: new this.Tensor(inputs, [rows, inputs.length / rows]),
    });
    return outputs[session.outputNames[0]].data as Float32Array;
  }

  close(): Promise<void> {
    return this.session.release();
  }
}
