import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readRunFolder, renderText, runPage } from '@cloudtick/results';
import { describe, expect, test } from 'vitest';
import { cloudtickJson, ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const FIXTURES = join(ROOT, 'tests/fixtures');

describe.each(readdirSync(FIXTURES).filter((name) => /^v\d+$/.test(name)))(
  'what was stored in format %s',
  (version) => {
    const stored = (path) => join(FIXTURES, version, path);

    test('a run folder opens whole, and can be shown', async () => {
      const result = await readRunFolder(stored('run'));
      expect(result.decisions.length).toBeGreaterThan(0);
      const page = runPage(result);
      expect(renderText(page)).toContain(result.summary.digest);
      expect(renderText(page)).not.toMatch(/undefined|NaN/);
      expect(page.sections.flatMap(({ charts = [] }) => charts).length).toBeGreaterThan(3);
    });

    test.each(['scenario.yaml', 'run/resolved-scenario.yaml'])('%s runs the same work', async (file) => {
      const { summary } = await readRunFolder(stored('run'));
      const again = await cloudtickJson(['run', stored(file)], scratch());
      expect(again.jobs.submitted).toBe(summary.jobs.submitted);
      expect(again.services[0].requests).toBeCloseTo(summary.services[0].requests);
    });

    test('an exported model forecasts', async () => {
      const args = ['forecast', join(ROOT, 'examples/shop-traffic.csv'), '--onnx', stored('model.onnx')];
      const maeOf = Object.fromEntries(
        (await cloudtickJson(args, scratch())).results.map(({ model, mae }) => [model, mae]),
      );
      expect(maeOf.onnx).toBeCloseTo(18.826, 2);
    });
  },
);
