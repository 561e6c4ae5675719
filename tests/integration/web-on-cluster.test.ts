import { readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtickJson, start } from '../support/cli.ts';
import { natsCommand } from '../support/nats.ts';
import { jobTable, scratch } from '../support/scratch.ts';
import { startUi } from '../support/ui.ts';

test("with --nats, the page's runs and sweeps are the cluster's", async () => {
  const env = { PATH: `${process.env.PATH}${delimiter}${dirname(natsCommand())}` };
  const cluster = start(['cluster', '--port', '0', '--workers', '1'], { env });
  onTestFinished(() => cluster.stop());
  const [nats] = await cluster.until(/(?<=--nats )nats:\S+/);
  const draft = { name: 'small', text: 'jobs: { trace: jobs.csv }\ndatacenters: [{ hosts: [{ cpu: 1 }] }]' };
  const workspace = scratch({ 'jobs.csv': jobTable(['0,10,1', '0,10,1']), 'small.yaml': draft.text });
  const ui = await startUi(workspace, ['--nats', nats]);
  onTestFinished(() => ui.stop());

  const run = await ui.perform({ kind: 'run', draft });
  const { digest } = JSON.parse(readFileSync(join(workspace, 'runs', run.id, 'summary.json'), 'utf8'));
  expect(digest).toBe((await cloudtickJson(['run', 'small.yaml'], workspace)).digest);
  const sweep = await ui.perform({ kind: 'sweep', draft, vary: ['datacenters.0.hosts.0.cpu=1,2'] });
  const { sections } = await ui.get(`results/${sweep.id}/view?tab=overview`);
  expect(sections.find(({ table }) => table).table.rows).toHaveLength(2);

  await cluster.stop();
  expect((await ui.perform({ kind: 'run', draft })).error.message).toMatch(/NATS/);
});
