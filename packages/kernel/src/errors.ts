/** Something that the user gave is wrong: where it is, why, and how to mend it. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    /** A file with its line or key, or a flag. */
    readonly place: string,
    readonly problem: string,
    readonly mend?: string,
  ) {
    super(`${place}: ${problem}${mend ? `\n  ${mend}` : ''}`);
  }
}

/** A run could not go on, for a reason that its message explains in full. */
export class RunError extends Error {
  override readonly name = 'RunError';
}

/** "Did you mean ...?" if one of `known` is close to `given`; otherwise the list of choices. */
export function suggest(given: string, known: readonly string[]): string {
  const distances = known.map((name) => editDistance(given.toLowerCase(), name.toLowerCase()));
  const least = Math.min(...distances);
  return least <= Math.max(2, given.length / 3)
    ? `Did you mean "${known[distances.indexOf(least)]}"?`
    : `Choose from: ${known.join(', ')}.`;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 0; row < from.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = above[column] + (from[row] === to[column] ? 0 : 1);
      current.push(Math.min(replace, above[column + 1] + 1, current[column] + 1));
    }
    above = current;
  }
  return above[to.length];
}
