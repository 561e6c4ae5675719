import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../chromium.js';
import { BIN } from '../harness.js';

/** Lends `use` a page on a server that has only just started, so that no earlier run has warmed it. */
async function withPage(bench, browser, use) {
  const server = spawn(process.execPath, [BIN, 'ui', '--port', '0'], {
    cwd: bench.folder,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  page.setDefaultTimeout(300_000);
  try {
    await page.goto(/http\S+/.exec(await once(server.stdout, 'data'))[0]);
    // No person clicks sooner than this.
    await page.waitForTimeout(1000);
    return await use(page);
  } finally {
    await page.close();
    server.kill();
    await once(server, 'exit');
    for (const made of ['runs', 'uploads']) rmSync(join(bench.folder, made), { recursive: true, force: true });
  }
}

/** Clicks, and times in the page until `selector` matches and that has been painted. */
async function timeClick(control, selector) {
  await control.hover();
  const seconds = await control.evaluate(async (element, awaited) => {
    const startedAt = performance.now();
    const frame = () => new Promise(requestAnimationFrame);
    element.click();
    do await frame();
    while (!document.querySelector(awaited));
    await frame();
    return (performance.now() - startedAt) / 1000;
  }, selector);
  return { seconds };
}

export default async function web(bench) {
  const browser = await launchChromium();
  const button = (page, name) => page.getByRole('button', { name, exact: true }).first();
  const CHARTS = '.tabs ~ .card canvas';
  const generate = () =>
    withPage(bench, browser, async (page) => {
      await page.getByLabel('Jobs', { exact: true }).fill('10000');
      return timeClick(button(page, 'Generate'), CHARTS);
    });
  const commandLine = { unit: 'x the command', work: () => bench.cloudtick(['generate', '--jobs', '10000']) };

  /** Runs 2.5 million tasks, and times three steps of looking at them. */
  const large = async (page) => {
    await page.locator('input[type=file]').setInputFiles(join(bench.folder, 'web-large.json'));
    await page.getByText('Ready to run').waitFor();
    const run = await timeClick(button(page, 'Run'), CHARTS);
    const gantt = await timeClick(page.getByRole('link', { name: 'Scheduling' }), '[aria-label^="Cores held"] canvas');
    const zoom = await timeClick(page.getByLabel(/^Zoom in/).first(), '[aria-label="Zoom out"]');
    return { run, gantt, zoom };
  };
  const passes = [];
  /** The three cases share each pass, which is long. */
  const step = (name) => {
    let pass = 0;
    return async () => {
      const hosts = [{ count: 870, cpu: 32, memory: '256Gi' }];
      bench.scenario('web-large', { datacenters: [{ hosts }], jobs: { trace: bench.tasks(2_500_000, 1000) } });
      passes[pass] ??= await withPage(bench, browser, large);
      return passes[pass++][name];
    };
  };
  try {
    await bench.measure('Click to charts, 10,000 generated jobs', generate, { target: 3 });
    await bench.measure('Click to charts, against `generate`', generate, { target: 1.4, against: commandLine });
    await bench.measure('Click to charts, 2.5 million tasks', step('run'));
    await bench.measure('Its Gantt chart, opened the first time', step('gantt'), { against: null });
    await bench.measure('One step of zoom on it, until it is painted', step('zoom'), { against: null });
  } finally {
    await browser.close();
  }
}
