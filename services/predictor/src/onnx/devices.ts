import { InputError } from '@cloudtick/kernel';
import { exportModel } from './export.ts';
import { linearHead } from './heads.ts';
import { type Device, Session } from './session.ts';

const NEEDS = {
  cuda: "It needs an NVIDIA GPU, CUDA, cuDNN and onnxruntime-node's CUDA provider.",
  webgpu: 'It needs a GPU with a Vulkan, Metal or Direct3D 12 driver.',
};

/** The device that `wanted` stands for on this machine. One that is named and missing is an error at `place`. */
export async function resolveDevice(wanted: Device | 'auto', place: string): Promise<Device> {
  if (wanted === 'cpu') return wanted;
  for (const device of wanted === 'auto' ? (['cuda', 'webgpu'] as const) : [wanted]) {
    try {
      await tryOut(device);
      return device;
    } catch (cause) {
      if (wanted === 'auto') continue;
      // The runtime starts its message with a place in its own source.
      const reason = (cause as Error).message.trim().split('\n')[0].split('. ').at(-1);
      throw new InputError(
        place,
        `${device} is not available here (${reason})`,
        `${NEEDS[device]} Or use cpu or auto.`,
      );
    }
  }
  return 'cpu';
}

/** Only running something shows that a provider, its driver and a device are all there. */
async function tryOut(device: Device): Promise<void> {
  const features = { kind: 'lags' as const, lags: 1, wavesMs: [], center: 0, unit: 1 };
  const head = linearHead({ weights: Float64Array.of(1, 1, 1), intercept: 0 }, 3);
  const onnx = await exportModel({ model: 'trial', stepMs: 1, steps: [1], features, outputs: ['median'] }, [
    { head, steps: 1 },
  ]);
  const session = await Session.open(onnx, device);
  await session.run(Float32Array.of(1, 2, 3), [1, 3]).finally(() => session.close());
}
