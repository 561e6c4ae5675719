import { prepareRun, runInProcess } from '@cloudtick/engine';
import { Outcome } from '@cloudtick/protocol';
import { Link } from '@cloudtick/transport';
import { expect, test } from 'vitest';
import { shardedScenario } from '../support/cluster.ts';
import { sourceOf } from '../support/simulate.ts';
import { FaultyNetwork, runOverFaultyNetwork } from './faulty-network.ts';

const SEEDS = Number(process.env.CLOUDTICK_SEEDS ?? 200);

test(`${SEEDS} seeds of drops, repeats, delays and lost actors give the undisturbed outcome`, {
  timeout: 1000 * SEEDS,
}, async () => {
  const { scenario, files } = shardedScenario({ shards: 2, tasks: 30, tick: '2h' });
  const run = await prepareRun(sourceOf({ ...scenario, services: scenario.services.slice(1) }, files));
  const encoded = (outcome) => Buffer.from(Outcome.encode(outcome).finish());
  const undisturbed = await runInProcess(run);
  expect(undisturbed.decisions.length).toBeGreaterThan(1);
  const expected = encoded(undisturbed);
  const totals = { dropped: 0, repeated: 0, overtaken: 0, resent: 0, resumed: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    const result = await runOverFaultyNetwork(run, seed);
    // The outcome holds the digests, and every decision and track besides.
    expect(encoded(result.outcome).equals(expected), `seed ${seed}`).toBe(true);
    for (const kind of Object.keys(totals)) totals[kind] += result[kind];
  }
  for (const [kind, count] of Object.entries(totals)) expect(count, kind).toBeGreaterThan(SEEDS / 4);
});

test.each([1, 2, 3, 4, 5, 6])('messages of any size arrive once and in order (seed %i)', async (seed) => {
  const network = new FaultyNetwork(seed, 1000);
  const sent = Array.from({ length: 40 }, (_, at) => `${at}:`.repeat(at % 7 === 0 ? 9000 : at + 1));
  const received = [];
  const arrived = new Promise((resolve) => {
    const post = (address) => ({ run: 'run', epoch: 2, address });
    const sender = new Link(network, post('a'), () => {});
    const stale = new Link(network, { ...post('c'), epoch: 1 }, () => {});
    const receiver = new Link(network, post('b'), (_, { value }) => received.push(value) === sent.length && resolve());
    network.links = new Set([sender, stale, receiver]);
    stale.send('b', { $case: 'save', value: 'from an old epoch' });
    for (const value of sent) sender.send('b', { $case: 'save', value });
  });
  await network.carry(arrived);
  expect(received).toEqual(sent);
});
