import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { cloudtick } from '../support/cli.ts';
import { jobTable, scratch, seriesTable } from '../support/scratch.ts';
import { lastingFolder, startUi } from '../support/ui.ts';

const draftOf = (scenario) => ({ name: 'test', text: JSON.stringify(scenario) });
const serviceOn = (demand, scaler = {}) => ({ services: [{ demand, replica: { capacity: 10 }, scaler }] });

describe('on loopback', () => {
  const root = lastingFolder();
  const workspace = join(root, 'workspace');
  // Its name starts as the workspace's does, which a check by prefix would let through.
  const outside = join(root, 'workspace-private');
  let ui;
  beforeAll(async () => {
    for (const folder of [join(workspace, 'runs'), outside]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(outside, 'jobs.csv'), jobTable(['0,10,1']));
    writeFileSync(join(outside, 'summary.json'), '{"secret":1}');
    writeFileSync(join(workspace, 'traffic.csv'), seriesTable([1, 2, 3]));
    symlinkSync(join(outside, 'jobs.csv'), join(workspace, 'link.csv'));
    symlinkSync(outside, join(workspace, 'runs', 'linked'));
    ui = await startUi(workspace, ['--max-upload', '0.001']);
  });
  afterAll(() => ui.stop());

  test('it listens on 127.0.0.1, and serves the page with a policy that allows only its own scripts', async () => {
    expect(new URL(ui.url).hostname).toBe('127.0.0.1');
    const { status, headers } = await ui.send('GET', '/');
    expect(status).toBe(200);
    expect(headers['content-security-policy']).toMatch(/^default-src 'self';/);
  });

  test('a foreign Host is refused', async () => {
    const statusAs = async (host) => (await ui.send('GET', '/api/files', undefined, { host })).status;
    for (const host of ['other.test', 'localhost.other.test:80', '127.0.0.1.other.test', '192.0.2.1']) {
      expect(await statusAs(host), host).toBe(403);
    }
    for (const host of ['localhost:8000', '[::1]:8000']) expect(await statusAs(host), host).toBe(200);
  });

  test("another site's page is refused, and starts nothing", async () => {
    const work = { kind: 'run', draft: draftOf(serviceOn({ series: 'traffic.csv' })) };
    const foreign = [
      { origin: 'http://other.test' },
      { origin: 'null' },
      { origin: 'http://127.0.0.1:1' },
      { 'sec-fetch-site': 'cross-site' },
    ];
    for (const headers of foreign) expect((await ui.send('POST', '/api/results', work, headers)).status).toBe(403);
    expect((await ui.send('POST', '/api/results', work, { 'content-type': 'text/plain' })).status).toBe(415);
    expect(await ui.get('results')).toEqual([]);
    expect((await ui.send('GET', '/api/files', undefined, { origin: ui.url })).status).toBe(200);
  });

  test.each(['../workspace-private/jobs.csv', join(outside, 'jobs.csv'), 'link.csv'])(
    '%s is not read',
    async (path) => {
      const refusal = { problem: expect.stringContaining('outside the workspace') };
      for (const route of ['recognise', 'inspect', 'open'])
        expect(await ui.post(route, { path })).toMatchObject(refusal);
      const scenarios = [
        { jobs: { trace: path } },
        { jobs: { generate: { like: path } } },
        serviceOn({ series: path }),
        serviceOn({ series: 'traffic.csv' }, { policy: 'hpa', manifest: path }),
        { ...serviceOn({ series: 'traffic.csv' }, { policy: 'predictive' }), predictor: { onnx: path, step: '1m' } },
      ];
      const draft = draftOf(serviceOn({ series: 'traffic.csv' }));
      const works = [
        ...scenarios.map((scenario) => ({ kind: 'run', draft: draftOf(scenario) })),
        { kind: 'compare', draft: draftOf(scenarios[2]), of: 'scalers', policies: ['static', 'threshold'] },
        { kind: 'tune', draft: draftOf(scenarios[2]), maxOverload: 0.01 },
        { kind: 'sweep', draft, vary: [`services.0.demand.series=${path}`] },
        { kind: 'generate', draft: draftOf(scenarios[1]) },
        { kind: 'forecast', file: { path }, model: 'linear', horizon: 1 },
        { kind: 'validate', file: { path: 'traffic.csv', reading: { nodes: path } } },
      ];
      for (const work of works) expect((await ui.perform(work)).error, JSON.stringify(work)).toMatchObject(refusal);
      expect(await ui.get('files')).not.toContain('link.csv');
    },
  );

  test('a hidden file is not shown', async () => {
    writeFileSync(join(workspace, '.env'), 'KEY=1');
    for (const route of ['inspect', 'open'])
      expect((await ui.post(route, { path: '.env' })).problem).toContain('is hidden');
  });

  test('a scenario cannot be passed off as data', async () => {
    writeFileSync(join(workspace, 'posing.yaml'), 'jobs: { trace: ../workspace-private/jobs.csv }');
    const file = { path: 'posing.yaml' };
    expect((await ui.perform({ kind: 'forecast', file, model: 'linear', horizon: 1 })).error.problem).toContain(
      'is a scenario',
    );
    expect((await ui.post('inspect', file)).error.problem).toContain('is a scenario');
  });

  test('downloads stay inside a result', async () => {
    const paths = [
      'linked/files/summary.json',
      '..%2F..%2Fworkspace-private/files/summary.json',
      '%2E%2E/files/traffic.csv',
    ];
    for (const path of paths) expect([400, 404], path).toContain((await ui.send('GET', `/api/results/${path}`)).status);
  });

  test('a host that the operator did not list is not queried', async () => {
    let queries = 0;
    const prometheus = createServer((_, response) => response.end(`${++queries}`));
    await new Promise((resolve) => prometheus.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => prometheus.close());
    const demand = { prometheus: `http://127.0.0.1:${prometheus.address().port}`, query: 'up', last: '1h', step: '1m' };
    const draft = draftOf(serviceOn(demand));
    expect((await ui.post('check', draft)).error.problem).toContain('not among the hosts');
    expect((await ui.perform({ kind: 'run', draft })).error.problem).toContain('not among the hosts');
    expect(queries).toBe(0);
  });

  test('an upload past the limit is refused and leaves nothing, whether or not it states its length', async () => {
    for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
      const { status, body } = await ui.send('PUT', '/api/uploads/big.csv', Buffer.alloc(1001), headers);
      expect([status, body.message]).toEqual([413, expect.stringContaining('0.001 MB')]);
    }
    expect(readdirSync(join(workspace, 'uploads'))).toEqual([]);
  });

  test('an upload stays under uploads/, and never replaces another', async () => {
    const put = async (name, text) =>
      (await ui.send('PUT', `/api/uploads/${encodeURIComponent(name)}`, Buffer.from(text))).body.path;
    expect(await put('../../a.csv', 'first')).toBe('uploads/a.csv');
    expect(await put('a.csv', 'second')).toBe('uploads/a-2.csv');
    expect(await put('a.csv', 'first')).toBe('uploads/a.csv');
    expect(readFileSync(join(workspace, 'uploads/a.csv'), 'utf8')).toBe('first');
    expect(existsSync(join(root, 'a.csv'))).toBe(false);
  });

  test('a port that is taken is explained', async () => {
    const { status, stderr } = await cloudtick(['ui', '--port', new URL(ui.url).port], workspace);
    expect([status, stderr]).toEqual([2, expect.stringContaining('is in use')]);
  });
});

test('any address but loopback is refused without a token, before it listens', async () => {
  const { status, stderr } = await cloudtick(['ui', '--port', '0', '--host', '0.0.0.0'], scratch());
  expect([status, stderr]).toEqual([2, expect.stringContaining('needs a token')]);
});

test('with a token, every request needs it or the cookie that it earns', async () => {
  const token = 'a-token-for-this-test';
  const ui = await startUi(scratch(), ['--server-name', 'sim.test'], { CLOUDTICK_TOKEN: token });
  onTestFinished(() => ui.stop());
  const statusWith = async (headers, path = '/api/files') => (await ui.send('GET', path, undefined, headers)).status;
  for (const path of ['/', '/ui.js', '/api/events', '/api/results', '/?token=wrong'])
    expect(await statusWith({}, path)).toBe(401);
  expect(await statusWith({ authorization: 'Bearer wrong' })).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${token}`, host: 'sim.test' })).toBe(200);
  expect(await statusWith({ authorization: `Bearer ${token}`, host: 'other.test' })).toBe(403);

  const { headers } = await ui.send('GET', `/?token=${token}`);
  expect(headers.location).toBe('/');
  const [cookie] = headers['set-cookie'][0].split(';');
  expect(await statusWith({ cookie })).toBe(200);
  expect(await statusWith({ cookie: `${cookie}0` })).toBe(401);
});
