import { castOf, conduct } from '@cloudtick/coordinator';
import { actorFactory, prepareRun, runInProcess } from '@cloudtick/engine';
import { Stage } from '@cloudtick/transport';
import { expect, test } from 'vitest';
import { mixedFiles, mixedScenario } from '../support/mixed-scenario.ts';
import { simulate, sourceOf, summaryOf } from '../support/simulate.ts';

test('a run repeats its digest, and a changed scenario has another', async () => {
  const { digest } = await summaryOf(mixedScenario, mixedFiles);
  const [web] = mixedScenario.services;
  const changed = await summaryOf(
    { ...mixedScenario, services: [{ ...web, scaler: { policy: 'predictive', risk: 0.1 } }] },
    mixedFiles,
  );
  expect(changed.digest).not.toBe(digest);
  expect((await summaryOf(mixedScenario, mixedFiles)).digest).toBe(digest);
});

test('restoring every actor from a snapshot at each tick changes nothing', async () => {
  const run = await prepareRun(sourceOf(mixedScenario, mixedFiles));
  const cast = castOf(run.setup.spec);
  const stage = new Stage(run.setup, actorFactory(run.catalog));
  for (const address of cast) stage.spawn(address);
  let restores = 0;
  const outcome = await conduct(stage, run.jobs.batches(), () => {
    for (const address of cast) stage.spawn(address, stage.snapshot(address));
    restores++;
  });
  await stage.close();
  expect(restores).toBeGreaterThan(800);
  expect(await run.resultOf(outcome)).toEqual(await run.resultOf(await runInProcess(run)));
});

test('scrambling the future changes no earlier decision', async () => {
  const lines = mixedFiles['traffic.csv'].trim().split('\n');
  const scrambled = lines
    .map((line, row) => (row > 360 ? line.replace(/,.*/, `,${(row * 7919) % 900}`) : line))
    .join('\n');
  const decisionsOf = async (traffic) =>
    (await simulate(mixedScenario, { ...mixedFiles, 'traffic.csv': traffic })).decisions;
  const [clean, changed] = [await decisionsOf(mixedFiles['traffic.csv']), await decisionsOf(scrambled)];
  const early = ({ timeSeconds }) => timeSeconds <= 360 * 600;
  expect(changed.filter(early)).toEqual(clean.filter(early));
  expect(changed).not.toEqual(clean);
});
