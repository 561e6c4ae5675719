import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtick, cloudtickJson, ROOT } from '../support/cli.ts';
import { startKubernetes } from '../support/kubernetes.ts';
import { scratch } from '../support/scratch.ts';

const tutorial = readFileSync(join(ROOT, 'docs/tutorial-engineer.md'), 'utf8');
const squeezed = (text) => text.replace(/\s+/g, ' ').trim();

test('the tutorial prints what it shows, and a real API server takes its manifest', { timeout: 400_000 }, async () => {
  const folder = scratch();
  symlinkSync(join(ROOT, 'examples'), join(folder, 'examples'));
  const blocks = [...tutorial.matchAll(/```(sh|text)\n(.*?)```/gs)];
  expect(blocks.length).toBeGreaterThan(5);
  let printed = '';
  for (const [, kind, content] of blocks) {
    if (kind === 'text') {
      for (const line of content.split('\n')) expect(squeezed(printed)).toContain(squeezed(line));
      continue;
    }
    const { status, stdout, stderr } = await cloudtick(
      squeezed(content.replaceAll('\\\n', '')).split(' ').slice(1),
      folder,
    );
    expect(status, stderr).toBe(0);
    printed = stdout;
  }

  const cluster = await startKubernetes();
  onTestFinished(cluster.stop);
  const tuned = join(folder, 'runs/checkout-tuned/tuned-hpa.yaml');
  await cluster.kubectl(['create', 'namespace', 'shop']);
  await cluster.kubectl(['apply', '-f', join(ROOT, 'examples/checkout-k8s.yaml')]);
  const exported = await cluster.kubectl(['-n', 'shop', 'get', 'deployment,hpa', 'checkout', '-o', 'yaml']);
  expect(await cluster.kubectl(['apply', '-f', tuned])).toMatch(/horizontalpodautoscaler.*configured/);

  // What the server prints is a List full of defaults and status, and must serve as well as the file.
  const fromServer = join(scratch({ 'k8s.yaml': exported }), 'k8s.yaml');
  const data = ['examples/checkout-cpu.json.gz', '--sum', '--unit', 'cores', '--startup', '2m', '--hpa'];
  const digestOf = async (manifest) => (await cloudtickJson(['run', ...data, manifest], folder)).digest;
  expect(await digestOf(fromServer)).toBe(await digestOf('examples/checkout-k8s.yaml'));
  await cloudtickJson(['tune', ...data, fromServer, '--trials', '8', '--out', 'again'], folder);
  expect(await cluster.kubectl(['apply', '-f', join(folder, 'again/tuned-hpa.yaml')])).toMatch(
    /horizontalpodautoscaler/,
  );
});
