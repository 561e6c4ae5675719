import { InputError } from '@cloudtick/kernel';
import type { Provenance } from '@cloudtick/results';
import { queriesIn } from '../experiments/queries.ts';
import type { RunnerOptions } from '../experiments/runner.ts';
import { prepareRun } from '../prepare/prepare.ts';
import type { Grid } from './grid.ts';

/** A value that fails in this many combinations is taken to be wrong itself. */
const MOST_TRIES = 200;

/**
 * Checks enough of the grid to see each value work and each Prometheus query answered, so that a
 * misspelt value stops the sweep at once and an impossible combination does not. Returns what all of it rests on.
 */
export async function survey(grid: Grid, { catalog, cache, signal }: RunnerOptions) {
  const provenances: Provenance[] = [];
  const attachments: Record<string, string> = {};
  const faults = new Map<number, InputError>();
  const sound: number[] = [];
  const asked = new Set<string>();
  const questionsAt = (point: number) => queriesIn(grid.sourceAt(point).data).map(({ block }) => JSON.stringify(block));
  const working = grid.axes.map(() => new Set<number>());

  async function works(point: number): Promise<boolean> {
    if (faults.has(point)) return false;
    signal?.throwIfAborted();
    try {
      const run = await prepareRun(grid.sourceAt(point), { catalog, cache });
      provenances.push((await run.describe()).provenance);
      Object.assign(attachments, run.attachments);
    } catch (cause) {
      if (!(cause instanceof InputError)) throw cause;
      faults.set(point, cause);
      return false;
    }
    sound.push(point);
    for (const question of questionsAt(point)) asked.add(question);
    for (const [axis, position] of grid.positionsAt(point).entries()) working[axis].add(position);
    return true;
  }

  async function findWorking(points: number[]): Promise<void> {
    for (const point of points) if (await works(point)) return;
    // With several things wrong, the commonest complaint is the one about the value that all points share.
    const messages = points.map((point) => faults.get(point)?.message);
    const count = (at: number) => messages.filter((message) => message === messages[at]).length;
    throw faults.get(points[[...points.keys()].reduce((best, at) => (count(at) > count(best) ? at : best))]);
  }

  if (grid.axes.length === 0) await findWorking([0]);
  for (const [axis, { values }] of grid.axes.entries()) {
    for (const position of values.keys()) {
      if (working[axis].has(position)) continue;
      const nearSound = sound.slice(-1).map((point) => grid.pointAt(grid.positionsAt(point).with(axis, position)));
      await findWorking([...nearSound, ...grid.pointsWith(axis, position, MOST_TRIES)]);
    }
  }
  for (let point = 0; asked.size > 0 && point < grid.points; point++)
    if (questionsAt(point).some((question) => !asked.has(question))) await works(point);

  const inputs = new Map(provenances.flatMap(({ inputs }) => inputs.map((input) => [input.path, input] as const)));
  const shared = provenances
    .map(({ assumptions }) => assumptions)
    .reduce((all, more) => all.filter((text) => more.includes(text)));
  return { inputs: [...inputs.values()], assumptions: shared, attachments };
}
