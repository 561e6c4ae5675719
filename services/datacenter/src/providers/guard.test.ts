import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Guard } from './guard.ts';

const RULES = { min: 2, max: 50, stepUp: 5, stepDown: 3, tickMs: 30, settleMs: 300 };
const sizeOf = (replicas) => ({ replicas, ready: replicas, handsOff: '' });

test('whatever a policy wants, and however often, the rules hold', () => {
  const turn = fc.record({
    afterMs: fc.integer({ min: 1, max: 200 }),
    wanted: fc.nat(200),
    hasDemand: fc.nat(9).map(Boolean),
  });
  const property = fc.property(
    fc.integer({ min: 1, max: 80 }),
    fc.array(turn, { maxLength: 60, size: 'max' }),
    (initial, turns) => {
      const guard = new Guard(RULES);
      let [nowMs, replicas, calmSinceMs] = [0, initial, turns[0]?.afterMs];
      for (const { afterMs, wanted, hasDemand } of turns) {
        nowMs += afterMs;
        if (!hasDemand) calmSinceMs = nowMs;
        guard.observe(nowMs, sizeOf(replicas), hasDemand);
        const { to } = guard.judge(wanted, sizeOf(replicas), hasDemand);
        expect(to).toBeLessThanOrEqual(Math.max(replicas, RULES.max));
        expect(to).toBeGreaterThanOrEqual(Math.min(replicas, RULES.min));
        const steps = Math.floor(nowMs / RULES.tickMs) + 1;
        expect(to - initial).toBeLessThanOrEqual(steps * RULES.stepUp);
        expect(initial - to).toBeLessThanOrEqual(steps * RULES.stepDown);
        if (to < replicas) expect(nowMs - calmSinceMs).toBeGreaterThanOrEqual(RULES.settleMs);
        guard.expect(to);
        replicas = to;
      }
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a policy with a short period gets one step a tick', () => {
  const guard = new Guard(RULES);
  let replicas = 10;
  const sizes = [0, 10, 20, 30].map((nowMs) => {
    guard.observe(nowMs, sizeOf(replicas), true);
    replicas = guard.judge(50, sizeOf(replicas), true).to;
    guard.expect(replicas);
    return replicas;
  });
  expect(sizes).toEqual([15, 15, 15, 20]);
});

test('replicas that someone added by hand are not taken away at once', () => {
  const guard = new Guard(RULES);
  guard.observe(0, sizeOf(10), true);
  guard.observe(1000, sizeOf(30), true);
  expect(guard.judge(10, sizeOf(30), true)).toEqual({
    to: 30,
    rule: "no scale-in so soon after another's change of size",
  });
  guard.observe(1300, sizeOf(30), true);
  expect(guard.judge(10, sizeOf(30), true)).toEqual({ to: 27, rule: 'step limit' });
});

test("nothing is done when the target's bounds and ours have nothing in common", () => {
  expect(new Guard(RULES).judge(5, { ...sizeOf(70), min: 60 }, true).to).toBe(70);
});
