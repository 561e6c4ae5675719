/** Something that the user gave is wrong: where it is, why, and how to mend it. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(
    /** A file with its line or key, or a flag. */
    readonly place: string,
    readonly problem: string,
    readonly mend?: string,
    /** The dotted scenario key at fault, if it is one. */
    readonly key?: string,
  ) {
    super(`${place}: ${problem}${mend ? `\n  ${mend}` : ''}`);
  }
}

/** A run could not go on, for a reason that its message explains in full. */
export class RunError extends Error {
  override readonly name = 'RunError';
}

/** An error as plain data, which unlike the error itself keeps its kind on the way to another thread. */
export type ErrorData =
  | { kind: 'input'; message: string; place: string; problem: string; mend?: string; key?: string }
  | { kind: 'run' | 'fault'; message: string; stack?: string };

export function errorToData(cause: unknown): ErrorData {
  if (cause instanceof InputError) {
    const { message, place, problem, mend, key } = cause;
    return { kind: 'input', message, place, problem, mend, key };
  }
  const { message, stack } = cause instanceof Error ? cause : new Error(String(cause));
  return { kind: cause instanceof RunError ? 'run' : 'fault', message, stack };
}

export function errorFromData(data: ErrorData): Error {
  if (data.kind === 'input') return new InputError(data.place, data.problem, data.mend, data.key);
  if (data.kind === 'run') return new RunError(data.message);
  return Object.assign(new Error(data.message), { stack: data.stack });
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
