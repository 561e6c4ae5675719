/** The share of the budget that is spread over the whole grid before the rest goes to the best corner. */
const SURVEY_SHARE = 0.6;
/** Fixed, so that the answer does not depend on the number of cores. */
const LANES_AT_A_TIME = 6;

/** A position on each axis. On every axis a later position is cheaper and riskier. */
export type Point = number[];

export interface Outcome {
  cost: number;
  overload: number;
}

export interface Trial extends Outcome {
  point: Point;
}

/** The points that differ only on the first axis. */
interface Lane {
  rest: number[];
  /** The last position known to keep the limit, and the first known to miss it. */
  kept: number;
  missed: number;
}

/**
 * Looks for the cheapest point of a grid whose overload keeps `limit`. Each lane is bisected for
 * its last such point: first lanes all over the grid, then those nearest to the best so far.
 */
export async function search(
  sizes: number[],
  limit: number,
  budget: number,
  evaluate: (points: Point[]) => Promise<Outcome[]>,
): Promise<Trial[]> {
  const [length, ...others] = sizes;
  const trials: Trial[] = [];
  const untried = new Map(product(others.map((size) => spread(size, size))).map((rest) => [rest.join(), rest]));

  const openLane = (rest: number[]): Lane => {
    untried.delete(rest.join());
    const lane = { rest, kept: -1, missed: length };
    for (const {
      point: [position, ...tried],
      overload,
    } of trials) {
      if (overload > limit && tried.every((at, axis) => at <= rest[axis]))
        lane.missed = Math.min(lane.missed, position);
      // One short of what a riskier lane kept, so that this lane gets a cost of its own.
      if (overload <= limit && tried.every((at, axis) => at >= rest[axis]))
        lane.kept = Math.max(lane.kept, position - 1);
    }
    lane.kept = Math.min(lane.kept, Math.max(-1, lane.missed - 2));
    return lane;
  };

  const surveyed = (SURVEY_SHARE * budget) / Math.ceil(Math.log2(length + 1));
  let perAxis = 1;
  const gridOf = (count: number) => product(others.map((size) => spread(size, count)));
  while (perAxis < Math.max(0, ...others) && gridOf(perAxis + 1).length <= surveyed) perAxis++;
  // A budget too small for a grid goes to the middle and to the cheapest corner, which are far apart.
  const first = perAxis > 1 ? gridOf(perAxis) : [...gridOf(1), others.map((size) => size - 1)];
  let lanes = first.flatMap((rest) => (untried.has(rest.join()) ? [openLane(rest)] : []));

  while (trials.length < budget) {
    lanes = lanes.filter(({ kept, missed }) => missed - kept > 1).slice(0, budget - trials.length);
    if (lanes.length === 0) {
      if (untried.size === 0) break;
      const [, ...centre] = bestOf(trials, limit).point;
      const distance = (rest: number[]) => Math.hypot(...rest.map((at, axis) => at - centre[axis]));
      lanes = [...untried.values()]
        .sort((a, b) => distance(a) - distance(b))
        .slice(0, LANES_AT_A_TIME)
        .map(openLane);
      continue;
    }
    const points = lanes.map(({ rest, kept, missed }) => [(kept + missed) >> 1, ...rest]);
    for (const [index, outcome] of (await evaluate(points)).entries()) {
      trials.push({ point: points[index], ...outcome });
      lanes[index][outcome.overload <= limit ? 'kept' : 'missed'] = points[index][0];
    }
  }
  return trials;
}

/** The cheapest that keeps the limit; if none does, the least overloaded. */
export function bestOf<T extends Outcome>(trials: readonly T[], limit: number): T {
  const excess = ({ overload }: Outcome) => Math.max(limit, overload);
  return trials.reduce((best, trial) =>
    (excess(trial) - excess(best) || trial.cost - best.cost || trial.overload - best.overload) < 0 ? trial : best,
  );
}

/** Those that nothing beats on both cost and overload, from the least overloaded on. */
export function frontierOf<T extends Outcome>(trials: readonly T[]): T[] {
  const frontier: T[] = [];
  for (const trial of trials.toSorted((a, b) => a.overload - b.overload || a.cost - b.cost)) {
    if (trial.cost < (frontier.at(-1)?.cost ?? Infinity)) frontier.push(trial);
  }
  return frontier;
}

/** Up to `count` positions, evenly spread over `size`; a single one is the middle. */
function spread(size: number, count: number): number[] {
  const taken = Math.min(size, count);
  return Array.from({ length: taken }, (_, at) => Math.round((size - 1) * (taken > 1 ? at / (taken - 1) : 0.5)));
}

function product(choices: number[][]): number[][] {
  return choices.reduce((heads: number[][], each) => heads.flatMap((head) => each.map((at) => [...head, at])), [[]]);
}
