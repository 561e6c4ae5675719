import { SimulatedDatacenter } from '@cloudtick/datacenter';
import { LiveCloud, ObservedDatacenter, openProvider } from '@cloudtick/datacenter/providers';
import { prepareRun } from '@cloudtick/engine';
import { State } from '@cloudtick/kernel';
import { provider as providerSchema } from '@cloudtick/scenario/provider';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from './programs.ts';
import { seriesTable } from './scratch.ts';
import { sourceOf } from './simulate.ts';

const TICK_MS = 200;
const DEMAND = 250;
const TOTALS = ['demandTotal', 'usageTotal', 'overloadedTotal', 'readyTotal'];

/**
 * What provider.proto asks of every provider. `open` makes a target of 2 ready replicas, and gives its
 * `block` and, where replicas do not start by themselves, `boot(count)`. Without it, the simulation is tested.
 */
export function providerContract(name, open) {
  describe(`the ${name} provider, as a datacenter`, () => {
    test('answers each Advance with the time, the size and totals that follow demand', async () => {
      const { tick } = await datacenter(open);
      const [first, second] = [await tick(), await tick()];
      expect(second).toMatchObject({ replicas: 2, ready: 2 });
      const rates = TOTALS.map((total) => (second[total] - first[total]) / TICK_MS);
      expect(rates).toEqual([DEMAND, 200, DEMAND, 2]);
    });

    test('scales out and in on command, and a repeated command changes nothing', async () => {
      const { tick, until, boot } = await datacenter(open);
      await until(({ replicas }) => replicas === 5, 5);
      await boot?.(5);
      await until(({ ready }) => ready === 5);
      expect(await tick(5)).toMatchObject({ replicas: 5, ready: 5 });
      expect(await until(({ replicas }) => replicas === 1, 1)).toMatchObject({ ready: 1 });
      expect((await tick()).replicas).toBe(1);
    });

    test('answers Finish with a report', async () => {
      const { tick, ask } = await datacenter(open);
      await tick();
      expect((await ask('finish', { endMs: TICK_MS })).$case).toBe('report');
    });
  });
  if (!open) return;

  describe(`the ${name} provider, as a ProviderService`, () => {
    test('refuses a write whose size is out of date', async () => {
      const provider = await providerOf((await open()).block);
      await expect(provider.scale(3, 4)).rejects.toMatchObject({ trouble: 'changed' });
      expect((await provider.read()).replicas).toBe(2);
    });

    test('refuses an unknown target', async () => {
      const { block } = await open();
      const key = ['deployment', 'statefulSet', 'group', 'target'].find((each) => block[each]);
      await expect((await providerOf({ ...block, [key]: 'absent' })).read()).rejects.toMatchObject({
        trouble: 'refused',
      });
    });

    test('has one holder at a time, until the claim is given up or lapses', async () => {
      const { block } = await open();
      const [first, second] = [await providerOf(block), await providerOf(block)];
      await eventually(async () => (await first.claim('a', 600_000)) === 'a');
      expect(await second.claim('b', 600_000)).toBe('a');
      await second.claim('b', 0);
      expect(await second.claim('b', 600_000)).toBe('a');
      await first.claim('a', 0);
      await eventually(async () => (await second.claim('b', 1000)) === 'b');
      await eventually(async () => (await first.claim('a', 600_000)) === 'a');
      expect(await second.claim('b', 1000)).toBe('a');
    });
  });
}

async function providerOf(block) {
  const provider = await openProvider(providerSchema.parse(block));
  onTestFinished(() => provider.close?.());
  return provider;
}

/** Stands in for the coordinator, and checks what must hold of every Observation. */
async function datacenter(open) {
  const service = {
    demand: { series: 'demand.csv' },
    replica: { capacity: 100, startup: '500ms' },
    replicas: { initial: 2 },
  };
  const { setup } = await prepareRun(
    sourceOf({ services: [service] }, { 'demand.csv': seriesTable([DEMAND, DEMAND], 3600) }),
  );
  let answered;
  const context = {
    ...setup,
    shard: 0,
    state: new State(),
    channelTo: () => (body) => answered(structuredClone(body)),
  };
  const { block, boot } = (await open?.()) ?? {};
  const actor = block ? await observed(context, block) : new SimulatedDatacenter(context);
  const ask = ($case, value) =>
    new Promise((resolve, reject) => {
      answered = resolve;
      actor.receive({ $case, value }, 'coordinator')?.catch(reject);
    });

  let untilMs = 0;
  let last = (await ask('advance', { untilMs, runReachesMs: 0, commands: [] })).value.targets;
  async function tick(replicas) {
    untilMs += TICK_MS;
    const commands = replicas === undefined ? [] : [{ target: 0, replicas }];
    const { $case, value } = await ask('advance', { untilMs, runReachesMs: untilMs, commands });
    expect([$case, value.nowMs, value.workEnded, value.targets.count]).toEqual(['observation', untilMs, false, 1]);
    const { targets } = value;
    for (const total of TOTALS) expect(targets[total][0]).toBeGreaterThanOrEqual(last[total][0]);
    expect(targets.ready[0]).toBeLessThanOrEqual(targets.replicas[0]);
    last = targets;
    return Object.fromEntries([...TOTALS, 'ready', 'replicas'].map((column) => [column, targets[column][0]]));
  }
  async function until(holds, replicas) {
    for (;;) {
      const seen = await tick(replicas);
      if (holds(seen)) return seen;
    }
  }
  return { ask, tick, until, boot };
}

async function observed(context, block) {
  const cloud = new LiveCloud({
    provider: await providerOf(block),
    readDemand: async () => DEMAND,
    rules: { min: 1, max: 10, stepUp: 10, stepDown: 10, tickMs: TICK_MS, settleMs: 0 },
    holder: 'contract',
    timeoutMs: 10_000,
    originMs: Date.now(),
    durationMs: Infinity,
    signal: new AbortController().signal,
    onEvent() {},
    onReading() {},
  });
  return new ObservedDatacenter(context, { timeMs: 0, demand: DEMAND, replicas: 2, ready: 2 }, cloud);
}
