import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const SERIES = resolve('examples/shop-traffic.csv');
const NO_VULKAN = { VK_DRIVER_FILES: '/dev/null', CUDA_VISIBLE_DEVICES: '' };

/** The environment in which Vulkan has one device: Mesa's lavapipe, which computes on the CPU. */
function lavapipe() {
  const prefix = process.env.CLOUDTICK_TOOLS ?? '/usr';
  const folder = join(prefix, 'share/vulkan/icd.d');
  const driver = existsSync(folder) && readdirSync(folder).find((name) => name.startsWith('lvp_icd'));
  if (!driver) throw new Error('These tests need lavapipe and the Vulkan loader, installed or under $CLOUDTICK_TOOLS.');
  return { VK_DRIVER_FILES: join(folder, driver), LD_LIBRARY_PATH: join(prefix, 'lib') };
}

function forecastsIn(file) {
  const [, ...rows] = readFileSync(file, 'utf8').trim().split('\n');
  return rows.map((row) => Number(row.split(',')[2]));
}

/** The provider that ran each node of the model, from the runtime's own profile. */
function placementsOf(folder, onnx) {
  const script = `
    const { InferenceSession, Tensor } = require('onnxruntime-node');
    const options = { executionProviders: ['webgpu'], enableProfiling: true, profileFilePrefix: process.argv[2] };
    InferenceSession.create(process.argv[1], options).then(async (session) => {
      const [, steps, width] = session.inputMetadata[0].shape;
      await session.run({ features: new Tensor(new Float32Array(2 * steps * width), [2, steps, width]) });
      session.endProfiling();
      await session.release();
    });`;
  const env = { ...process.env, ...lavapipe(), ORT_DISABLE_TELEMETRY: '1' };
  const { status, stderr } = spawnSync(process.execPath, ['-e', script, join(folder, onnx), join(folder, 'profile')], {
    cwd: ROOT,
    env,
  });
  expect(status, String(stderr)).toBe(0);
  const profile = readdirSync(folder).find((name) => name.startsWith('profile'));
  const events = JSON.parse(readFileSync(join(folder, profile), 'utf8'));
  return events.filter(({ args }) => args?.provider).map(({ args }) => ({ op: args.op_name, provider: args.provider }));
}

async function expectSameOnWebGpu(folder, flags, gpuFlags = []) {
  await cloudtickJson(['forecast', SERIES, ...flags, '--predictions', 'cpu.csv'], folder);
  const onGpu = ['forecast', SERIES, ...flags, ...gpuFlags, '--predictions', 'gpu.csv', '--device', 'webgpu'];
  expect((await cloudtickJson(onGpu, folder, lavapipe())).device).toBe('webgpu');
  const [cpu, gpu] = ['cpu.csv', 'gpu.csv'].map((name) => forecastsIn(join(folder, name)));
  expect(gpu.length).toBeGreaterThan(100);
  expect(Math.max(...gpu.map((value, row) => Math.abs(value / cpu[row] - 1)))).toBeLessThan(1e-6);
}

test.each([
  ['xgboost', 'GatherElements'],
  ['lstm', 'LSTM'],
])('%s gives on WebGPU what it does on the CPU, and every node of it runs there', async (model, coreOp) => {
  const folder = scratch();
  await expectSameOnWebGpu(folder, ['--model', model, '--horizon', '2'], ['--export', 'model.onnx']);
  const placements = placementsOf(folder, 'model.onnx');
  expect(placements.map(({ op }) => op)).toContain(coreOp);
  expect(placements.filter(({ provider }) => provider !== 'WebGpuExecutionProvider')).toEqual([]);
});

test.each(['xgboost', 'lstm'])("a user's %s file gives the same on WebGPU", async (model) => {
  await expectSameOnWebGpu(scratch(), ['--onnx', resolve(`tests/fixtures/onnx/${model}-lags24.onnx`), '--step', '5m']);
});

test('in a run, auto takes the GPU if there is one, and says what it chose', async () => {
  const flags = [
    '--unit',
    'rps',
    '--startup',
    '4m',
    '--scaler',
    'predictive',
    '--last',
    '10h',
    '--set',
    'predictor.device=auto',
  ];
  const run = async (env) =>
    (await cloudtickJson(['run', SERIES, ...flags], scratch(), { CUDA_VISIBLE_DEVICES: '', ...env })).actors.predictor;
  const [gpu, cpu] = [await run(lavapipe()), await run(NO_VULKAN)];
  expect(gpu).toMatchObject({ device: 'webgpu', deviceAsked: 'auto', trainings: 1 });
  expect(cpu).toMatchObject({ device: 'cpu', deviceAsked: 'auto' });
  expect(gpu.series[0].mae / cpu.series[0].mae).toBeCloseTo(1, 4);
});

test.each(['cuda', 'webgpu'])('%s, named and missing, is an error', async (device) => {
  const { status, stderr } = await cloudtick(['forecast', SERIES, '--device', device], scratch(), NO_VULKAN);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`--device: ${device} is not available here`)]);
});
