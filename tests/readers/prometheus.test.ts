import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { runScenario } from '@cloudtick/engine';
import { ScenarioSource } from '@cloudtick/scenario';
import { parseMatrix, queryRange } from '@cloudtick/workload';
import { expect, onTestFinished, test } from 'vitest';
import { cloudtickJson } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { sourceOf } from '../support/simulate.ts';

/** Answers range queries with the minute of the hour, and keeps Prometheus's limit of points. */
async function serve() {
  const asked = [];
  const server = createServer(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    asked.push({ ...form, path: request.url, login: request.headers.authorization });
    const [start, end, step] = [+form.start, +form.end, +form.step];
    if (form.query === 'moved') return response.writeHead(307, { location: '/elsewhere' }).end();
    if (/^\d+$/.test(form.query)) return response.writeHead(+form.query).end('Not for you');
    if (form.query === 'gateway') return response.writeHead(403).end('{"message":"Forbidden"}');
    if ((end - start) / step > 11_000 || form.query === '(')
      return response
        .writeHead(400)
        .end(JSON.stringify({ status: 'error', errorType: 'bad_data', error: 'bad query' }));
    const times = Array.from({ length: Math.floor((end - start) / step) + 1 }, (_, at) => start + at * step);
    const result = [{ metric: { job: 'web' }, values: times.map((time) => [time, String((time / 60) % 60)]) }];
    return response.end(JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

test('a long range comes in pages, with no point lost or repeated', async () => {
  const { url, asked } = await serve();
  const fromMs = Date.UTC(2025, 0, 1);
  const [{ timeMs }] = await queryRange({
    url,
    query: 'a{b="&c=d"}',
    fromMs,
    toMs: fromMs + 25_000 * 60_000,
    stepMs: 60_000,
  });
  expect(timeMs).toEqual(new Float64Array(25_001).map((_, at) => fromMs + 60_000 * at));
  expect(asked.map(({ query }) => query)).toEqual(Array(3).fill('a{b="&c=d"}'));
});

test('the answer is saved with the run, which then repeats with no server and no password', async () => {
  const { url, asked } = await serve();
  const demand = { prometheus: `${url.replace('//', '//ann:s3cret@')}/prom/`, query: 'load', last: '2h', scale: 10 };
  const folder = scratch({ 's.json': { services: [{ demand, scaler: { policy: 'threshold' } }] } });
  const out = join(folder, 'out');
  const first = await cloudtickJson(['run', 's.json', '--out', out], folder);
  expect(first.simulatedSeconds).toBe(7200);
  expect(asked).toMatchObject([{ path: '/prom/api/v1/query_range', login: `Basic ${btoa('ann:s3cret')}` }]);
  const again = await runScenario(await ScenarioSource.read(join(out, 'resolved-scenario.yaml')));
  expect(again.summary.digest).toBe(first.digest);
  expect(asked).toHaveLength(1);
  for (const name of readdirSync(out)) expect(readFileSync(join(out, name), 'utf8')).not.toContain('s3cret');
});

test('a refusal is explained, a redirect is not followed, and a confined scenario asks no unlisted host', async () => {
  const { url, asked } = await serve();
  const asking = (query) => sourceOf({ services: [{ demand: { prometheus: url, query } }] });
  await expect(runScenario(asking('('))).rejects.toThrow('Prometheus refused the query: "bad query"');
  await expect(runScenario(asking('moved'))).rejects.toThrow('status 307');
  await expect(runScenario(asking('load').confinedTo({ folders: [], hosts: [] }))).rejects.toThrow(
    'is not among the hosts',
  );
  expect(asked).toHaveLength(2);
});

test('a password may hold a bare percent sign', async () => {
  const { url, asked } = await serve();
  await queryRange({ url: url.replace('//', '//ann:a%40b100%@'), query: 'load', fromMs: 0, toMs: 0, stepMs: 60_000 });
  expect(asked[0].login).toBe(`Basic ${btoa('ann:a@b100%')}`);
});

test('what stands before the server is explained by its status', async () => {
  const { url } = await serve();
  const asking = (query) => expect(queryRange({ url, query, fromMs: 0, toMs: 0, stepMs: 60_000 })).rejects;
  for (const query of ['401', '403', 'gateway']) await asking(query).toThrow(/denied access.*\n.*user and password/);
  await asking('429').toThrow('too busy');
  await asking('404').toThrow(/status 404\n.*no \/graph/);
  await asking('200').toThrow('no JSON');
});

test('points are read however the JSON is laid out, and a bad one is named', () => {
  const metric = { values: '"values":[[9,"9"]]' };
  const result = [
    {
      values: [
        [1.5, '2e3'],
        [3, 4],
        [4, '+Inf'],
      ],
      metric,
    },
    { metric: {}, values: [] },
  ];
  for (const indent of [0, 2]) {
    const [first, second] = parseMatrix(JSON.stringify(result, null, indent), 'f');
    expect([first.labels, [...first.timeMs], [...first.value]]).toEqual([
      metric,
      [1500, 3000, 4000],
      [2000, 4, Number.NaN],
    ]);
    expect(second.count).toBe(0);
  }
  expect(() => parseMatrix('[{"values":[[1,"1"],[2,"x"]]}]', 'f')).toThrow('series 1, sample 2: "[2,"x"]"');
  expect(() => parseMatrix('[{"values":[[1,"1"],[2]]}]', 'f')).toThrow('sample 2');
  expect(() => parseMatrix('[{"values":[[1,"1"]]},{"values":0}]', 'f')).toThrow('1.values: expected a list');
  expect(() => parseMatrix('[{"values":[[1,"1"],[2,"2"', 'f')).toThrow('is not valid JSON');
});
