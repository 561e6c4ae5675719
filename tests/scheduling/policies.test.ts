import { Random } from '@cloudtick/kernel';
import { describe, expect, test } from 'vitest';
import { schedule } from './stretches.ts';

const BASE = 'submit_s,runtime_s,cores';
const startsOf = async (...args) => (await schedule(...args)).starts;
const nodesOf = async (...args) => (await schedule(...args)).nodes;

test.each([
  ['first-fit', [0, 0, 2]],
  ['best-fit', [1, 0, 2]],
  ['worst-fit', [2, 2, 0]],
  ['next-fit', [0, 1, 2]],
])('%s chooses its nodes', async (placement, nodes) => {
  const rows = ['0,9,2', '0,9,2', '0,9,3'];
  expect(await nodesOf({ placement }, [{ cpu: 4 }, { cpu: 2 }, { cpu: 7 }], rows)).toEqual(nodes);
});

test('best-fit passes over a tight node that lacks memory', async () => {
  const hosts = [
    { cpu: 8, memory: '8Gi' },
    { cpu: 2, memory: '1Gi' },
    { cpu: 4, memory: '8Gi' },
  ];
  expect(await nodesOf({ placement: 'best-fit' }, hosts, ['0,9,1,2048'], `${BASE},memory_mb`)).toEqual([2]);
});

test('round-robin takes nodes in turn, and skips a full one', async () => {
  const hosts = [{ cpu: 4 }, { cpu: 1 }, { cpu: 4 }];
  expect(await nodesOf({ policy: 'round-robin' }, hosts, Array(6).fill('0,9,1'))).toEqual([0, 1, 2, 0, 2, 0]);
});

test('sjf goes by estimates, not run times, and ties by arrival', async () => {
  const rows = ['0,1,1,50', '0,10,1,20', '0,5,1,20', '0,10,1,10'];
  expect(await startsOf({ policy: 'sjf' }, [{ cpu: 1 }], rows, `${BASE},estimate_s`)).toEqual([25, 10, 20, 0]);
});

describe.each([
  ['min-min', 1],
  ['heft', -1],
])('%s', (policy, order) => {
  test('gives the textbook schedule of a batch on one-core machines', async () => {
    for (let seed = 0; seed < 5; seed++) {
      const random = new Random(seed, 'batch');
      const speeds = [1, 2, 4, 8];
      const lengths = Array.from({ length: 30 }, () => random.integer(1000, 1_000_000) * 8);
      const ready = speeds.map(() => 0);
      const ends = [];
      for (const task of [...lengths.keys()].sort((a, b) => order * (lengths[a] - lengths[b]))) {
        const finishes = speeds.map((speed, machine) => ready[machine] + lengths[task] / speed);
        ends[task] = Math.min(...finishes);
        ready[finishes.indexOf(ends[task])] = ends[task];
      }
      const hosts = speeds.map((speed) => ({ cpu: 1, speed }));
      const rows = lengths.map((length) => [0, length, 1]);
      expect((await schedule({ policy }, hosts, rows)).ends).toEqual(ends);
    }
  });
});

test('heft starts the head of the longest chain first', async () => {
  const rows = ['0,20,1,', '0,20,1,', '0,5,1,', '0,40,1,2'];
  const run = (policy) => schedule({ policy }, [{ count: 2, cpu: 1 }], rows, `${BASE},parents`);
  expect((await run('heft')).summary.jobs.makespanSeconds).toBe(45);
  expect((await run('fifo')).summary.jobs.makespanSeconds).toBe(65);
});

describe('easy', () => {
  const head = `${BASE},estimate_s`;
  const policy = { policy: 'easy' };

  test('backfills what ends in time or fits beside the reservation, and nothing else', async () => {
    const rows = ['0,100,5,100', '1,10,7,10', '2,10,2,200', '3,500,1,500', '4,90,2,90'];
    expect(await startsOf(policy, [{ cpu: 8 }], rows, head)).toEqual([0, 100, 110, 3, 4]);
    expect(await startsOf({ ...policy, depth: 1 }, [{ cpu: 8 }], rows, head)).toEqual([0, 100, 110, 100, 110]);
  });

  test('keeps long tasks off the reserved host only', async () => {
    const rows = ['0,100,3,100', '0,300,3,300', '1,10,4,10', '2,900,1,900', '3,900,1,900'];
    const { starts, nodes } = await schedule(policy, [{ count: 2, cpu: 4 }], rows, head);
    expect(starts).toEqual([0, 0, 100, 2, 110]);
    expect(nodes).toEqual([0, 1, 0, 1, 0]);
  });

  test('reserves over several hosts for a rigid job', async () => {
    const rows = ['0,100,3,100', '1,10,6,10', '2,500,1,500', '3,50,3,50'];
    const spanning = { jobs: { spanNodes: true } };
    expect(await startsOf(policy, [{ count: 3, cpu: 2 }], rows, head, spanning)).toEqual([0, 100, 110, 3]);
  });
});

test('drf equalises dominant shares, as in the example of its paper', async () => {
  const rows = [...Array(6).fill('0,10,1,4096,a'), ...Array(6).fill('0,10,3,1024,b')];
  const starts = await startsOf({ policy: 'drf' }, [{ cpu: 9, memory: '18Gi' }], rows, `${BASE},memory_mb,user`);
  expect(starts).toEqual([0, 0, 0, 10, 10, 10, 0, 0, 10, 10, 20, 20]);
});

describe('priority', () => {
  const head = `${BASE},priority`;

  test('a level of aging takes five minutes', async () => {
    const firstOf = async (busySeconds) => {
      const rows = [`0,${busySeconds},1,3`, '1,10,1,3', '200,10,1,2'];
      return (await startsOf({ policy: 'priority' }, [{ cpu: 1 }], rows, head)).indexOf(busySeconds);
    };
    expect([await firstOf(300), await firstOf(301)]).toEqual([2, 1]);
  });

  test('a task starts at the instant that aging puts it first', async () => {
    const rows = ['0,1000,1,1', '0,5,2,1', '1,10,1,2', '2,10,3,1'];
    expect(await startsOf({ policy: 'priority' }, [{ cpu: 3 }], rows, head)).toEqual([0, 0, 301, 1000]);
  });

  test('preemption stops as little as it can, from the lowest priority', async () => {
    const rows = ['0,100,2,3', '0,100,1,5', '0,100,3,4', '10,20,3,1'];
    const { starts, summary } = await schedule({ policy: 'priority', preempt: true }, [{ cpu: 6 }], rows, head);
    expect(starts).toEqual([0, 0, 30, 10]);
    expect(summary.jobs.preemptions).toBe(1);
  });

  test('nothing is stopped in vain', async () => {
    const rows = ['0,100,2,1', '0,100,2,5', '10,20,3,1'];
    const { summary } = await schedule({ policy: 'priority', preempt: true }, [{ cpu: 4 }], rows, head);
    expect(summary.jobs.preemptions).toBe(0);
  });
});

describe('resource-aware', () => {
  test('prefers the task that needs what is plentiful', async () => {
    const rows = ['0,100,1,6144', '1,10,1,2048', '1,10,4,1024'];
    const hosts = [{ cpu: 8, memory: '8Gi' }];
    expect(await startsOf({ policy: 'resource-aware' }, hosts, rows, `${BASE},memory_mb`)).toEqual([0, 11, 1]);
  });

  test('passes a blocked task only until its patience ends', async () => {
    const rows = ['0,100,1', '1,10,2', '2,10,1', '70,100,1'];
    expect(await startsOf({ policy: 'resource-aware', patience: '1m' }, [{ cpu: 2 }], rows)).toEqual([0, 100, 2, 110]);
  });
});
