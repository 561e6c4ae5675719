import { deserialize, serialize } from 'node:v8';
import { castOf, conduct } from '@cloudtick/coordinator';
import { actorFactory } from '@cloudtick/engine';
import { Random, State } from '@cloudtick/kernel';
import { schedulers } from '@cloudtick/scheduler';
import { Stage } from '@cloudtick/transport';
import { expect, test } from 'vitest';
import { sourceOf } from '../support/simulate.ts';
import { randomCase } from './random-case.ts';
import { schedule, stretchesOf } from './stretches.ts';

const SEEDS = Number(process.env.SCHEDULING_SEEDS ?? 8);

test.each(schedulers.map(({ name }, at) => [name, at]))(
  '%s loses no job, keeps within capacity and dependencies, and survives restarts',
  async (policy, at) => {
    for (let seed = at * SEEDS; seed < (at + 1) * SEEDS; seed++) {
      const [scenario, files] = randomCase(seed, policy);
      const label = `seed ${seed}: ${JSON.stringify(scenario)}`;
      const { run, stretches, summary } = await stretchesOf(sourceOf(scenario, files)).catch((cause) => {
        throw new Error(label, { cause });
      });
      const [workload] = run.jobs.workloads;
      const { submitted, completed, failed, rejected } = summary.jobs;
      expect([submitted, completed + failed + rejected], label).toEqual([60, 60]);
      expect(stretches.filter((stretch) => stretch.completed).length, label).toBe(completed);
      expect(brokenDependencies(workload, stretches), label).toEqual([]);
      expect(overloads(scenario, workload, stretches), label).toEqual([]);
      expect((await run.resultOf(await runWithRestarts(run))).summary, label).toEqual(summary);
    }
  },
);

test('under aging, no stream of urgent work starves a wide task of the lowest priority', async () => {
  for (let seed = 0; seed < 8; seed++) {
    const random = new Random(seed, 'urgent work');
    const urgent = Array.from({ length: 300 }, (_, row) => [20 * row, random.integer(60, 100), 1, 1]);
    const rows = urgent.toSpliced(5, 0, [90, 600, 4, 5]);
    const startOf = async (keys) => {
      const scheduler = { policy: 'priority', preempt: seed % 2 === 0, ...keys };
      return (await schedule(scheduler, [{ cpu: 4 }], rows, 'submit_s,runtime_s,cores,priority')).starts[5];
    };
    // Four raises of five minutes, and then the longest task that can be running.
    expect(await startOf({})).toBeLessThanOrEqual(90 + 1200 + 100);
    expect(await startOf({ aging: 0 })).toBeGreaterThan(5900);
  }
});

function brokenDependencies({ dependencies }, stretches) {
  const edges = Array.from({ length: dependencies.count }, (_, at) => [
    dependencies.parent[at],
    dependencies.child[at],
  ]);
  return edges.filter(([parent, child]) => {
    const doneAt = stretches.find(({ task, completed }) => task === parent && completed)?.end ?? Infinity;
    return stretches.some(({ task, start }) => task === child && start < doneAt);
  });
}

/** The stretches at whose start their node holds too much. Where nodes vary, only the whole is checked. */
function overloads({ datacenters: [{ hosts, vms }], jobs }, { tasks }, stretches) {
  const nodes = (vms ?? hosts).flatMap((group) => Array(group.count).fill(group));
  const byNode = !vms && !jobs.spanNodes;
  const ran = stretches.filter(({ start }) => start >= 0);
  return ran.filter((stretch) => {
    const beside = ran.filter(({ start, end }) => start <= stretch.start && stretch.start < end);
    const held = (column) =>
      beside.reduce((sum, { task, node }) => sum + (!byNode || node === stretch.node ? column[task] : 0), 0);
    // A spot VM runs on beside its replacement, so the hosts are the limit.
    const room = byNode ? [nodes[stretch.node]] : hosts.flatMap((group) => Array(group.count).fill(group));
    const cores = room.reduce((sum, { cpu }) => sum + cpu, 0);
    const gib = room.reduce((sum, { memory }) => sum + Number.parseInt(memory ?? '1000', 10), 0);
    return held(tasks.cpuMillis) > 1000 * cores || held(tasks.memoryMib) > 1024 * gib;
  });
}

/** Builds the scheduler anew from a snapshot before every seventh message. */
async function runWithRestarts(run) {
  const create = actorFactory(run.catalog);
  const stage = new Stage(run.setup, (address, context) => {
    if (!address.startsWith('scheduler')) return create(address, context);
    let { state } = context;
    let actor;
    let messages = 0;
    return {
      receive(body, sender) {
        if (messages++ % 7 === 0) {
          state = new State(deserialize(serialize(state.tree)));
          actor = create(address, { ...context, state });
        }
        actor.receive(body, sender);
      },
    };
  });
  for (const address of castOf(run.setup.spec)) stage.spawn(address);
  return conduct(stage, run.jobs.batches()).finally(() => stage.close());
}
