import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT, start } from '../support/cli.ts';
import { program } from '../support/programs.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';

const env = { CLOUDTICK_PYTHON: program('python3') };
const HEAD = 'import os, sys, time\nfrom cloudtick import forecaster, scaler, scheduler\n';
const RUN = ['run', 'scenario.yaml', '--plugin', 'mine.py'];
const service = (policy) => ({ demand: { series: 'load.csv' }, replica: { capacity: 10 }, scaler: { policy } });
const SCENARIOS = {
  scaler: { services: [service('mine')] },
  forecaster: { services: [service('predictive')], predictor: { model: 'mine' } },
  scheduler: {
    datacenters: [{ hosts: [{ count: 2, cpu: 2 }] }],
    jobs: { trace: 'jobs.csv' },
    scheduler: { policy: 'mine' },
  },
};

/** A folder with a plug-in whose one function, `mine`, has these arguments and lines. */
function folderWith(kind, args, ...lines) {
  return scratch({
    'mine.py': `${HEAD}@${kind}\ndef mine(${args}):\n${lines.map((line) => `    ${line}\n`).join('')}`,
    'scenario.yaml': SCENARIOS[kind],
    'load.csv': seriesTable([10, 20, 30, 40, 50, 60]),
    'jobs.csv': jobTable(['0,100,2,5', '0,100,2,5', '10,10,2,1', '10,10,1,4'], 'submit_s,runtime_s,cores,priority'),
  });
}

test.each([
  ['an exception', ['scaler', '', 'return 1 / 0'], 1, /mine\.py: ZeroDivisionError.*mine\.py", line 5/s],
  ['an exit', ['scaler', '', 'sys.exit(3)'], 1, /Python exited with status 3/],
  ['being killed', ['scaler', '', 'os.kill(os.getpid(), 9)'], 1, /Python was ended by SIGKILL/],
  ['no answer', ['scaler', '', 'pass'], 1, /returned None, which is not a number/],
  ['half a replica', ['scaler', '', 'return 2.5'], 1, /asked for 2.5 replicas/],
  ['a short forecast', ['forecaster', '', 'return []'], 1, /must return \d+ finite numbers/],
  ['a forecast of NaN', ['forecaster', 'horizon', 'return [float("nan")] * horizon'], 1, /finite numbers/],
  [
    'starting a task twice',
    ['scheduler', 'waiting, cluster', 'for _ in "ab": cluster.try_start(waiting[0])'],
    1,
    /task 0 is not waiting/,
  ],
  ['bad syntax', ['scaler', '', 'return ('], 2, /could not be loaded: SyntaxError.*line 5/s],
  ['an unknown argument', ['scaler', 'load', 'return 1'], 2, /cannot be given "load". It may take metrics/],
])('%s is explained', async (_, plugin, status, message) => {
  const result = await cloudtick(RUN, folderWith(...plugin), env);
  expect(result).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/dist\/|host\.py/);
});

test('a crash costs one run, and the next gets a new process', async () => {
  const cwd = folderWith('scaler', '*, crash=False', 'return os._exit(9) if crash else 3');
  const script = `
    import { loadCatalog, simulate } from ${JSON.stringify(`${ROOT}dist/library.js`)};
    const catalog = await loadCatalog(['mine.py']);
    const service = ${JSON.stringify(service('mine'))};
    for (const crash of [true, false]) {
      const run = simulate({ services: [{ ...service, scaler: { policy: 'mine', crash } }] }, { catalog });
      console.log(await run.then(({ summary }) => summary.services[0].peakReplicas, String));
    }`;
  writeFileSync(join(cwd, 'twice.mjs'), script);
  const { stdout } = await promisify(execFile)(process.execPath, ['twice.mjs'], {
    cwd,
    env: { ...process.env, ...env },
  });
  expect(stdout).toMatch(/exited with status 9\.\n3\n$/);
});

test('a missing Python is explained', async () => {
  const folder = folderWith('scaler', '', 'return 1');
  const result = await cloudtick(RUN, folder, { CLOUDTICK_PYTHON: join(folder, 'absent') });
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('Set CLOUDTICK_PYTHON') });
});

test('a hang is ended, and its place is shown', async () => {
  const folder = folderWith('scaler', '', 'time.sleep(600)');
  const result = await cloudtick(RUN, folder, { ...env, CLOUDTICK_PYTHON_TIMEOUT: '10s' });
  expect(result).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/line 5 in mine.*did not answer within 10s/s),
  });
});

test('a child that is stuck does not outlive a killed run', async () => {
  const run = start(RUN, { cwd: folderWith('scaler', '', 'print("stuck")', 'time.sleep(600)'), env });
  await run.until(/stuck/);
  // The child shares the run's stderr, which closes only once both have gone.
  expect((await run.stop('SIGKILL')).status).toBe(null);
});

test('what a plug-in prints stays out of the results; its reason, inputs and parameters get in', async () => {
  const folder = folderWith(
    'scaler',
    'metrics, *, count=3',
    'print("hello"); os.write(1, b"raw")',
    'return count, "why not", {"seen": metrics.demand}',
  );
  const { stdout, stderr } = await cloudtick(
    [...RUN, '--json', '--out', 'out', '--set', 'services.0.scaler.count=7'],
    folder,
    env,
  );
  expect(JSON.parse(stdout).services[0].peakReplicas).toBe(7);
  expect(stderr).toContain('hello\nraw');
  expect(JSON.parse(readFileSync(join(folder, 'out/decisions.json'), 'utf8')).decisions[0]).toMatchObject({
    reason: 'why not',
    inputs: { seen: 10 },
  });
  const wrong = await cloudtick([...RUN, '--set', 'services.0.scaler.cuont=7'], folder, env);
  expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "count"') });
});

test('a scaler that takes a forecast is given one', async () => {
  const folder = folderWith('scaler', 'forecast', 'return 1 if forecast is None else 4 + len(forecast.upper)');
  expect((await cloudtickJson(RUN, folder, env)).services[0].peakReplicas).toBe(6);
});

test('a scheduler can choose nodes, preempt and reject', async () => {
  const folder = folderWith(
    'scheduler',
    'waiting, cluster',
    'for task in waiting:',
    '    if task.priority == 4: cluster.reject(task); continue',
    '    if task.priority == 1: cluster.stop(cluster.running()[0])',
    '    room = [node for node in cluster.nodes() if node.free.cpu_millis >= task.cpu_millis]',
    '    if room: assert cluster.try_start(task, room[-1]) and task.node == room[-1].id',
  );
  const { jobs } = await cloudtickJson(RUN, folder, env);
  expect(jobs).toMatchObject({ completed: 3, rejected: 1, preemptions: 1, makespanSeconds: 120 });
});
