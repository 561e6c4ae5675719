import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { status } from '@grpc/grpc-js';
import { describe, expect, test } from 'vitest';
import { everythingIn, liveScenario, scriptedAdapter, scriptedPrometheus, startLive } from '../support/live.ts';

/** A fleet, its demand, and a way to start live runs on them. The policy wants a tenth of the demand. */
async function world(replicas, demand, past) {
  const fleet = await scriptedAdapter(replicas);
  const prometheus = await scriptedPrometheus(demand, past);
  const start = ({ apply = true, provider, demand: extra, files, ...service } = {}) => {
    const source = { prometheus: prometheus.url, query: 'sum(load)', ...extra };
    return startLive(liveScenario({ ...fleet.provider, ...provider }, source, service), { apply }, files);
  };
  return { fleet, prometheus, start };
}

test('without --apply it reports, and only reads', async () => {
  const { fleet, start } = await world(2, 50);
  const run = start({ apply: false });
  await run.entry({ event: 'reported', from: 2, to: 5 });
  await run.stop();
  expect(new Set(fleet.calls.map(({ name }) => name))).toEqual(new Set(['Read']));
});

test.each([
  [{ max: 9 }, 'min'],
  [{ min: 1 }, 'max'],
])('--apply with only %o is refused before any call', async (replicas, key) => {
  const { fleet, start } = await world(2, 50);
  await expect(start({ replicas }).finished).rejects.toThrow(`replicas.${key}: is required by --apply`);
  expect(fleet.calls).toEqual([]);
});

test('a wild demand is followed in limited steps, and only to the bounds', async () => {
  const { fleet, prometheus, start } = await world(3, 1e9);
  const run = start({ replicas: { min: 2, max: 20 }, provider: { stepDown: '50%' } });
  await run.until(() => fleet.replicas === 20);
  prometheus.values = [0];
  await run.until(() => fleet.replicas === 2);
  await run.ticks(3);
  expect(fleet.sizes).toEqual([7, 14, 20, 10, 5, 3, 2]);
});

test("the target's own bounds hold too", async () => {
  const { fleet, start } = await world(3, 1e9);
  fleet.max = 5;
  await start().entry({ event: 'held', from: 5, note: 'maximum' });
  expect(fleet.sizes).toEqual([5]);
});

describe('there is no scale-in while demand is', () => {
  const answer = (reply) => ({ reply: () => reply });
  const partial = {
    status: 'success',
    warnings: ['a store is down'],
    data: { resultType: 'scalar', result: [0, '0'] },
  };
  test.each([
    ['missing', { values: [] }, /no series/],
    ['NaN', { values: ['NaN'] }, /NaN/],
    ['infinite', { values: ['+Inf'] }, /demand is/],
    ['negative', { values: [-5] }, /negative/],
    ['stale', { ageSeconds: 121 }, /load has no sample from the last 2m/],
    ['split over series', { values: [1, 1] }, /several series/],
    ['partial', answer({ body: partial }), /a store is down/],
    ["a proxy's error page", answer({ status: 502, body: '<html>' }), /answered 502/],
    ['an empty reply', answer({ body: '' }), /answered 200/],
    ['not answered', answer(undefined), /in time/],
  ])('%s', async (_, fault, note) => {
    const { fleet, prometheus, start } = await world(10, 100);
    const run = start({ provider: { settle: '0s', timeout: note.test('in time') ? '3s' : '1m' } });
    await run.until(() => run.readings.some(({ demand }) => demand === 100));
    Object.assign(prometheus, fault);
    await run.entry({ event: 'trouble', subject: 'demand', note });
    // Now the policy wants fewer, even on the last good value.
    fleet.replicas = 20;
    await run.entry({ event: 'held', from: 20, wanted: 10, note: 'no scale-in without fresh demand' });
    expect(fleet.sizes).toEqual([]);

    Object.assign(prometheus, { values: [100], ageSeconds: 1, reply: undefined });
    await run.until(() => fleet.replicas === 10);
  });
});

test('demand that was never there brings no scale-in', async () => {
  const { fleet, start } = await world(10, []);
  await start({ provider: { settle: '0s' } }).entry({ event: 'held', note: 'no scale-in without fresh demand' });
  expect(fleet.sizes).toEqual([]);
});

test('a target that another controls is left alone, and not even claimed, until it is let go', async () => {
  const { fleet, start } = await world(2, 50);
  fleet.handsOff = 'a rival controls it';
  const run = start();
  await run.entry({ event: 'held', wanted: 5, note: 'a rival controls it' });
  expect(fleet.calls.filter(({ name }) => name !== 'Read')).toEqual([]);
  fleet.handsOff = '';
  await run.until(() => fleet.replicas === 5);
});

test('a target that was switched off stays off', async () => {
  const { fleet, start } = await world(0, 50);
  await start().entry({ event: 'held', note: /scaled to zero/ });
  expect(fleet.sizes).toEqual([]);
});

test('of two instances one acts, and the other takes over when it stops', async () => {
  const { fleet, prometheus, start } = await world(2, 50);
  const first = start();
  await first.until(() => fleet.replicas === 5);
  const second = start();
  await second.entry({ subject: 'claim', note: /another instance is acting/ });
  prometheus.values = [90];
  await first.until(() => fleet.replicas === 9);
  await first.stop();
  expect(second.entries.filter(({ event }) => event === 'attempted')).toEqual([]);
  prometheus.values = [120];
  await second.until(() => fleet.replicas === 12);
});

test('throttled calls come ever further apart, and scaling resumes afterwards', async () => {
  const { fleet, start } = await world(2, 50);
  fleet.fault = (name) => name === 'Scale' && { code: status.RESOURCE_EXHAUSTED, details: 'slow down' };
  const run = start();
  const throttled = () => fleet.calls.filter(({ name }) => name === 'Scale');
  await run.until(() => throttled().length >= 3);
  fleet.fault = undefined;
  for (const call of throttled().slice(0, 2)) {
    expect(fleet.calls[fleet.calls.indexOf(call) + 1].atMs - call.atMs).toBeGreaterThanOrEqual(100);
  }
  await run.entry({ event: 'failed', note: /RESOURCE_EXHAUSTED/ });
  await run.until(() => fleet.replicas === 5);
});

test('nothing is written while the target cannot be read', async () => {
  const { fleet, prometheus, start } = await world(5, 50);
  const run = start();
  await run.ticks(1);
  fleet.fault = (name) => name === 'Read' && { code: status.UNAVAILABLE, details: 'down' };
  await run.entry({ event: 'trouble', subject: 'target' });
  prometheus.values = [90];
  await run.until(() => run.readings.filter(({ demand }) => demand === 90).length > 3);
  expect(fleet.sizes).toEqual([]);
  fleet.fault = undefined;
  await run.until(() => fleet.replicas === 9);
});

test('each write is in the audit log before it is made, with its reason', async () => {
  const { fleet, start } = await world(2, 50);
  const run = start();
  const log = () =>
    readFileSync(join(run.out, 'audit.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  let lastAtWrite;
  fleet.fault = (name) => {
    if (name === 'Scale') lastAtWrite = log().at(-1);
  };
  await run.entry({ event: 'applied' });
  await run.stop();
  expect(lastAtWrite).toMatchObject({ event: 'attempted', service: 'web', from: 2, to: 5, reason: expect.any(String) });
  expect(log().map(({ event }) => event)).toEqual(['started', 'attempted', 'applied', 'stopped']);
});

test('a run whose audit log cannot be written stops without acting', async () => {
  const { fleet, prometheus, start } = await world(5, 50);
  const run = start();
  await run.ticks(2);
  rmSync(join(run.out, 'audit.jsonl'));
  mkdirSync(join(run.out, 'audit.jsonl'));
  prometheus.values = [90];
  await expect(run.finished).rejects.toThrow('EISDIR');
  expect([fleet.sizes, fleet.holder]).toEqual([[], '']);
});

test.each([
  ['a password', 'hunter2-s3cret'],
  ['a password with a % and an accent', '100%-s3crét'],
  ['a token', 'hunter2-s3cret'],
])('%s reaches its server and no file, even when it is echoed', async (kind, secret) => {
  const { fleet, prometheus, start } = await world(5, 50);
  const demand =
    kind === 'a token' ? { tokenFile: 'token' } : { prometheus: prometheus.url.replace('//', `//ops:${secret}@`) };
  const run = start({ demand, provider: { tokenFile: 'token' }, files: { token: 'hunter2-s3cret\n' } });
  await run.ticks(1);
  prometheus.reply = ({ headers }) => ({ status: 401, body: { error: `bad ${headers.authorization} (${secret})` } });
  fleet.fault = (_, { metadata }) => ({
    code: status.UNAUTHENTICATED,
    details: `bad ${metadata.get('authorization')}`,
  });
  await run.entry({ subject: 'demand', note: /401: bad \w+ \[secret\] \(\[secret\]\)/ });
  await run.entry({ subject: 'target', note: /bad Bearer \[secret\]/ });
  await run.stop();
  const basic = Buffer.from(`ops:${secret}`).toString('base64');
  expect([...prometheus.authorizations]).toEqual([kind === 'a token' ? `Bearer ${secret}` : `Basic ${basic}`]);
  expect(everythingIn(run.out)).not.toMatch(new RegExp(`s3cr|${basic}`));
});

test.each([
  [401, {}, /answered 401: it wants credentials: give a tokenFile/],
  [403, { tokenFile: 'token' }, /answered 403: check that the credentials/],
])("a proxy's bare %d is put down to the credentials", async (status, demand, advice) => {
  const { prometheus, start } = await world(5, 50);
  prometheus.reply = () => ({ status, body: '<html>No</html>' });
  await expect(start({ demand, files: { token: 'hunter2\n' } }).finished).rejects.toThrow(advice);
});

describe('a restart', () => {
  test('takes the size that it finds, whatever the scenario and the past say', async () => {
    const { fleet, start } = await world(12, 120, () => 20);
    const run = start({ replicas: { min: 1, max: 30, initial: 1 }, provider: { history: '5m' } });
    await run.ticks(15);
    expect((await run.entry({ event: 'started' })).warmUpSeconds).toBeGreaterThan(200);
    expect(fleet.sizes).toEqual([]);
  });

  test('does not scale in at once', async () => {
    const { fleet, start } = await world(12, 10);
    await start({ provider: { settle: '1h' } }).entry({ event: 'held', note: 'no scale-in so soon after the start' });
    expect(fleet.sizes).toEqual([]);
  });

  test('fails if the history cannot be had, rather than start cold', async () => {
    const { fleet, prometheus, start } = await world(12, 10);
    prometheus.reply = () => ({ status: 500, body: '' });
    await expect(start().finished).rejects.toMatchObject({ name: 'RunError' });
    expect(fleet.sizes).toEqual([]);
  });
});

test('a run can be stopped during its warm-up', async () => {
  const { fleet, start } = await world(12, 10, () => 20);
  const run = start({ provider: { history: '100d' }, demand: { step: '1d' } });
  await run.entry({ event: 'started' });
  expect((await run.stop()).summary.services[0].ticks).toBe(0);
  expect(fleet.calls.map(({ name }) => name)).toEqual(['Read']);
});

test('the ticks missed in a stall bring no burst of steps', async () => {
  const { fleet, start } = await world(1, 300);
  const run = start({ provider: { stepUp: 1 } });
  await run.until(() => fleet.replicas > 1);
  const before = run.readings.length;
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
  await run.until(() => run.readings.length > before + 20);
  const seen = run.readings.slice(before, before + 20).filter(({ replicas }) => replicas !== undefined);
  expect(seen.length).toBeLessThanOrEqual(4);
});

test.each([
  [{ demand: { query: 'sum(http_requests_total)' } }, 'is a counter'],
  [{ demand: { unit: 'counter' } }, 'live demand is in rps'],
  [{ demand: { sum: true } }, 'does not apply to live demand'],
  [{ demand: { unit: 'millicores' }, replica: { capacity: 500 } }, 'Did you mean 0.5?'],
  [{ replica: {} }, 'replica.capacity: is required by live'],
  [{ name: '../web' }, 'names a folder'],
  [{ scaler: { policy: 'clairvoyant' } }, 'needs the future'],
  [{ scaler: { policy: 'threshold', upp: 1 } }, 'services.0.scaler.upp: unknown key'],
  [
    { replica: { capacity: 20, serviceTime: '1s' }, scaler: { policy: 'threshold', latency: '2s' } },
    'live reads demand alone',
  ],
  [{ provider: { kind: 'azure' } }, 'expected kubernetes, aws or grpc'],
  [{ provider: { tokenFile: 'absent' } }, 'could not be read (ENOENT)'],
])('%j is bad input', async (change, message) => {
  const { fleet, start } = await world(2, 50);
  await expect(start(change).finished).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
  expect(fleet.sizes).toEqual([]);
});
