import { RunError } from '@cloudtick/kernel';
import type { Forecaster } from '../forecaster.ts';
import type { Model } from './model.ts';

/** Asks the forecaster once for each query, in order, and checks what it says. */
export function ruleModel(name: string, forecaster: Forecaster, steps: number[]): Model {
  const horizon = steps[steps.length - 1];

  function checked(column: ArrayLike<number> | undefined, ahead: number): number {
    const value = column?.[ahead - 1];
    if (Number.isFinite(value)) return value as number;
    throw new RunError(
      `The forecaster "${name}" must return ${horizon} finite numbers, but number ${ahead} is ${value}.`,
    );
  }

  return {
    async predict(queries) {
      const median = new Float64Array(queries.length * steps.length);
      const upper = median.map(() => Number.NaN);
      let at = 0;
      for (const { history, origin } of queries) {
        const answer = await forecaster.forecast({ ...history, values: history.values.subarray(0, origin + 1) });
        const columns = answer instanceof Object && 'median' in answer ? answer : { median: answer, upper: undefined };
        for (const ahead of steps) {
          if (columns.upper) upper[at] = checked(columns.upper, ahead);
          median[at++] = checked(columns.median, ahead);
        }
      }
      return { median, upper };
    },
    close: async () => forecaster.close?.(),
  };
}
