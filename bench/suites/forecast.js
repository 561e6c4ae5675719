import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
/** A Python that has xgboost, to fit the same trees side by side. */
const PYTHON = process.env.CLOUDTICK_XGBOOST_PYTHON ?? 'python3';

export default async function forecast(bench) {
  await fitting(bench);
  const month = () => bench.traffic(30, 300);
  await bench.command('forecast, a month at 5 min, xgboost', () => ['forecast', month()], { target: 4 });
  await bench.command('forecast, a month at 5 min, lstm', () => ['forecast', month(), '--model', 'lstm'], {
    target: 20,
  });
  const run = (name, series, count) => {
    const service = { demand: { series }, replica: { capacity: 100, startup: '4m' }, scaler: { policy: 'predictive' } };
    const services = Array.from({ length: count }, (_, at) => ({ name: `web-${at}`, ...service }));
    return ['run', bench.scenario(name, { tick: '15s', services })];
  };
  await bench.command('A predictive week at 1 min, 5 steps ahead', () => run('week', bench.traffic(7, 60), 1));
  await bench.command('100 predictive services, 3 days at 5 min', () => run('hundred', bench.traffic(3, 300), 100));
  await batches(bench);
}

/** The product's source as one module, for what the command does not expose. */
function bundled(bench, source, name) {
  const outfile = join(bench.folder, `${name}.mjs`);
  const external = ['onnxruntime-node', 'protobufjs', 'yaml'];
  buildSync({
    entryPoints: [pathOf(source)],
    outfile,
    bundle: true,
    minifySyntax: true,
    platform: 'node',
    format: 'esm',
    external,
  });
  return outfile;
}

async function fitting(bench) {
  const table = () =>
    bench.input('table-10000x20.json', (random) => {
      const rows = Array.from({ length: 10_000 }, () => Array.from({ length: 20 }, random));
      const target = ([a, b, c, d, e]) =>
        10 * Math.sin(Math.PI * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + 3 * random();
      return JSON.stringify(rows.map((row) => [target(row), ...row]));
    });
  const timed = (program, script) => JSON.parse(execFileSync(program, [script, table()], { encoding: 'utf8' }));
  const hasXgboost = spawnSync(PYTHON, ['-c', 'import xgboost']).status === 0;
  const against = hasXgboost ? { unit: 'x XGBoost', work: () => timed(PYTHON, pathOf('../forecast/fit.py')) } : null;
  const ours = bundled(bench, '../forecast/fit.ts', 'fit');
  await bench.measure('Fitting 100 trees on 10,000 x 20', () => timed(process.execPath, ours), { against, target: 1 });
}

/** One forecast for each of many series, features included, on every device that this machine has. */
async function batches(bench) {
  const predictor = await import(pathToFileURL(bundled(bench, '../../services/predictor/src/index.ts', 'predictor')));
  const [, ...lines] = readFileSync(bench.traffic(14, 300), 'utf8').trim().split('\n');
  const history = { values: Float64Array.from(lines, (line) => line.split(',')[1]), stepMs: 300_000, originMs: 0 };
  const found = await Promise.allSettled(
    ['cpu', 'cuda', 'webgpu'].map((device) => predictor.resolveDevice(device, device)),
  );
  for (const learner of predictor.forecasters.filter(({ name }) => ['xgboost', 'lstm'].includes(name))) {
    let trained;
    for (const device of found.flatMap(({ value }) => value ?? [])) {
      const nameOf = (size) => `${learner.name} on ${device}, a batch of ${size.toLocaleString('en')}`;
      const sizes = [1, 100, 10_000, 100_000].filter((size) => bench.wants(nameOf(size)));
      if (sizes.length === 0) continue;
      trained ??= await learner.train(learner.params.parse({}), {
        histories: [history],
        steps: [1],
        seed: 1,
        files: {},
      });
      const model = await predictor.openModel(trained, { steps: [1], stepMs: history.stepMs, device });
      for (const size of sizes) {
        const queries = Array.from({ length: size }, (_, at) => ({ history, origin: lines.length - 1 - (at % 1000) }));
        // A GPU compiles its shaders on first use.
        await model.predict(queries.slice(0, 100));
        const work = async () => {
          const startedAt = performance.now();
          await model.predict(queries);
          return { seconds: (performance.now() - startedAt) / 1000 };
        };
        await bench.measure(nameOf(size), work, { against: null });
      }
      await model.close();
    }
  }
}
