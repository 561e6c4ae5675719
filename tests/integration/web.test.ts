import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { launchChromium } from '../../bench/chromium.js';
import { ROOT } from '../support/cli.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';
import { startUi } from '../support/ui.ts';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** The start page on a new workspace. The test fails on any console error, or any request that leaves the server. */
async function visit(files = {}) {
  const ui = await startUi(scratch(files));
  const page = await browser.newPage({ viewport: { width: 1366, height: 900 } });
  const faults = [];
  page.setDefaultTimeout(90_000);
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on(
    'request',
    (request) => /^http/.test(request.url()) && !request.url().startsWith(ui.url) && faults.push(request.url()),
  );
  onTestFinished(async () => {
    await page.close();
    await ui.stop();
    expect(faults).toEqual([]);
  });
  await page.goto(ui.url);
  const main = page.getByRole('main');
  const control = (role, name) => main.getByRole(role, { name, exact: true }).first();
  return {
    page,
    main,
    press: (name) => control('button', name).click(),
    follow: (name) => control('link', name).click(),
    choose: (action) => main.getByRole('radiogroup').getByText(action).click(),
    drop: (given) => main.locator('input[type=file]').first().setInputFiles(given),
    /** The figure with this caption, once it is drawn. */
    async chart(title) {
      const figure = main.locator('figure', { has: page.locator('figcaption', { hasText: title }) }).first();
      await figure.scrollIntoViewIfNeeded();
      await figure.locator('canvas').first().waitFor();
      return figure;
    },
    async download(clicked) {
      const [download] = await Promise.all([page.waitForEvent('download'), clicked()]);
      const file = join(scratch(), download.suggestedFilename());
      await download.saveAs(file);
      return file;
    },
  };
}

const fileOf = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });

test('generate a workload, forecast its demand, and scale a pool on the forecast', async () => {
  const { page, main, press, follow, chart, download } = await visit();
  await main.getByLabel('Jobs', { exact: true }).fill('400');
  await press('Generate');
  for (const title of ['Jobs by type', 'Task types by priority', 'Concurrent instances']) await chart(title);
  await expect.poll(() => main.locator('.headlines').innerText()).toMatch(/^Jobs\s+400\s/);
  const graph = await chart('linked jobs');
  const picture = await download(() => graph.getByLabel('Save as PNG').click());
  expect(readFileSync(picture).toString('latin1', 1, 4)).toBe('PNG');

  await press('Forecast its demand');
  await chart('Actual and predicted');
  await expect.poll(() => main.innerText()).toMatch(/cpu.*last-value.*memory/is);

  await press('Scale on it');
  await main.getByText('Ready to run').waitFor();
  await press('Run');
  await follow('Scaling');
  await press('Next action');
  await expect.poll(() => main.locator('.why').innerText()).toMatch(/(Scaled (up|down) from \d+ to|Held at) \d+/);
  await follow('Scheduling');
  await page.reload();
  await chart('on each node');
}, 300_000);

test('upload traffic and an HPA manifest, compare, and download a tuned manifest', async () => {
  const { main, press, follow, choose, drop, chart, download } = await visit();
  await drop([`${ROOT}examples/shop-traffic.csv`, `${ROOT}examples/checkout-k8s.yaml`]);
  await chart('Values');
  await main.getByLabel('Unit of the values').selectOption('rps');
  await main.getByLabel('Start-up time').fill('2m');
  await main.getByLabel('Capacity of a replica').fill('100');
  await press('Continue');
  await choose('Compare');
  await expect
    .poll(() => main.locator('.command').textContent())
    .toBe('cloudtick compare shop-traffic.yaml --scalers hpa,predictive,clairvoyant');
  await press('Compare');
  await main
    .getByRole('cell', { name: /^predictive/ })
    .first()
    .waitFor();
  await chart(/overload/i);

  await press('Tune');
  await main.getByLabel('Most overload').fill('0.02');
  await press('Tune');
  const tuned = parseAllDocuments(readFileSync(await download(() => follow('Tuned manifest')), 'utf8'));
  const { spec } = tuned.map((document) => document.toJS()).find(({ kind }) => kind === 'HorizontalPodAutoscaler');
  expect(spec.scaleTargetRef.name).toBe('checkout');
  const advised = await main
    .getByRole('row', { name: /scaler\.target/ })
    .getByRole('cell')
    .last()
    .innerText();
  expect(spec.metrics[0].resource.target.averageUtilization).toBe(Math.round(100 * advised));
}, 300_000);

test('upload a bad file, and mend it from the message', async () => {
  const { main, press, follow, drop, chart } = await visit();
  const bad = jobTable(['0,10,1', '5,ten,1', '9,10,2']);
  await drop(fileOf('jobs.csv', bad));
  await expect
    .poll(() => main.getByRole('alert').innerText())
    .toMatch(/uploads\/jobs.csv, line 3\s+runtime_s: "ten" is not a number/);
  await main.getByLabel("The file's text").fill(bad.replace('ten', '10'));
  await press('Save a copy and read it');
  await press('Continue');
  await press('Run');
  await expect
    .poll(() => main.locator('.headlines', { hasText: 'Jobs completed' }).innerText())
    .toMatch(/Jobs completed\s+3\s+of 3/);
  await follow('Scheduling');
  await chart('Tasks on each node');
});

test('an ambiguous file is settled by the option that its message names', async () => {
  const { main, drop, chart } = await visit();
  await drop(fileOf('days.csv', 'time,value\n01/02/2025 00:00,1\n01/02/2025 01:00,2\n01/02/2025 02:00,3\n'));
  await main.getByLabel('Date order').selectOption('dmy');
  await chart('Values');
  await expect.poll(() => main.innerText()).toContain('2025-02-01');
});

test('a table of jobs with its own headings is read once its columns are chosen', async () => {
  const { main, press, follow, drop, chart } = await visit();
  await drop(fileOf('farm.csv', 'Name,Queued,Elapsed,CPUs\na,2026-05-04 09:00,60,1\nb,2026-05-04 09:01,90,4\n'));
  const columns = { 'Submitted at': 'Queued', 'Run time': 'Elapsed', Cores: 'CPUs' };
  for (const [label, heading] of Object.entries(columns)) await main.getByLabel(label).selectOption(heading);
  await press('Continue');
  await expect
    .poll(() => main.getByLabel('Scenario as YAML').inputValue())
    .toMatch(/runtime: Elapsed\s+cores: CPUs.*hosts:\s+- count: 1\s+cpu: 9\n/s);
  await press('Run');
  await follow('Scheduling');
  await chart('Tasks on each node');
});

test('the form and the YAML stay in step, and two runs show what differs', async () => {
  const text =
    '# Mine\nservices:\n  - demand: { series: traffic.csv }\n    replica: { capacity: 10, startup: 1m }\n    scaler: { policy: threshold, up: 0.8 }\n';
  const { page, main, press, follow, chart } = await visit({
    'mine.yaml': text,
    'traffic.csv': seriesTable([10, 10, 90, 90], 1800),
  });
  await press('mine.yaml');
  const yaml = main.getByLabel('Scenario as YAML');
  await main.getByLabel('Startup').fill('soon');
  await expect.poll(() => main.locator('.field-fault').innerText()).toContain('"soon" is not a duration');
  await expect.poll(() => yaml.inputValue()).toBe(text.replace('1m', 'soon'));
  await yaml.fill(text.replace('1m', '3m'));
  await expect.poll(() => main.getByLabel('Startup').inputValue()).toBe('3m');
  await press('Run');

  await follow('Scaling');
  await main.locator('.why').waitFor();
  const replicas = (await chart(/^Replicas/)).locator('.chart');
  // Markers exist only as paint, so one is found by its colour, below the legend.
  const { x, y, width, height } = await replicas.boundingBox();
  const marker = await replicas
    .locator('canvas')
    .first()
    .evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const isOrange = (_, at) =>
        at % 4 === 0 && at > 4 * 30 * canvas.width && data.slice(at, at + 4).join() === '230,159,0,255';
      const pixel = data.findIndex(isOrange) / 4;
      return { across: (pixel % canvas.width) / canvas.width, down: Math.floor(pixel / canvas.width) / canvas.height };
    });
  await page.mouse.click(x + marker.across * width, y + marker.down * height + 2);
  await main.getByText(/Scaled up from \d+ to \d+/).waitFor();

  await press('Edit scenario');
  await main.getByLabel('Policy').selectOption('hpa');
  await expect.poll(() => yaml.inputValue()).not.toContain('up: 0.8');
  await press('Run');
  await chart('Replicas');
  const boxes = page.getByLabel(/^Pick mine/);
  for (const at of [0, 1]) await boxes.nth(at).check();
  await page.getByRole('link', { name: '2 runs side by side' }).click();
  await expect.poll(() => main.getByRole('row', { name: /scaler\.policy/ }).innerText()).toMatch(/hpa\s+threshold/);
});

test('markup in names is shown as text, in the page and in the report', async () => {
  const markup = '<img src=x onerror=alert(1)>';
  const jobs = `id,submit_s,runtime_s,cores,job_type\n${markup},0,10,1,${markup}\n`;
  const scenario = { jobs: { trace: 'jobs.csv' }, datacenters: [{ name: `</script>${markup}`, hosts: [{ cpu: 1 }] }] };
  const { page, main, press, follow, chart, download } = await visit({ 'jobs.csv': jobs, 'marked.yaml': scenario });
  await press('marked.yaml');
  await main.getByLabel('Name of the scenario').fill(markup);
  await press('Run');
  await follow('Scheduling');
  const gantt = await chart('Tasks on each node');
  await gantt.locator('.chart').hover();
  expect(readFileSync(await download(() => gantt.getByLabel('Save the data as CSV').click()), 'utf8')).toContain(
    markup,
  );
  await expect.poll(() => main.getByRole('heading', { level: 1 }).innerText()).toBe(markup);
  expect(await page.locator('img[src=x]').count()).toBe(0);
  await follow('Workload');
  await chart('Jobs by type');
  expect(await page.locator('img[src=x]').count()).toBe(0);

  await page.goto(pathToFileURL(await download(() => follow('Report'))).href);
  await page.locator('canvas').first().waitFor();
  await expect.poll(() => page.locator('body').innerText()).toContain(`Datacenter </script>${markup}`);
  expect(await page.locator('img').count()).toBe(0);
});

test('the server waits for a plug-in that is slow to load', async () => {
  const example = pathToFileURL(`${ROOT}examples/plugins/headroom.js`);
  const workspace = scratch({
    'slow.mjs': `export * from '${example}';\nawait new Promise((resolve) => setTimeout(resolve, 11_000));`,
  });
  const ui = await startUi(workspace, ['--plugin', join(workspace, 'slow.mjs')]);
  onTestFinished(() => ui.stop());
  expect(JSON.stringify(await ui.get('setup'))).toContain('headroom');
});
