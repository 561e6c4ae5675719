import type { KeyPath, QosBlock, QosCriterion, QosDimension, ScenarioSource } from '@cloudtick/scenario';
import { MOST_CRITERIA, MOST_INCONSISTENCY, weighByAhp } from '@cloudtick/scheduler/qos';

/** How far a judgement times its mirror image may be from 1, so that 0.33 can stand for a third. */
const RECIPROCAL_SLACK = 0.035;

export interface WeightedDimension extends QosDimension {
  /** Its share of the whole, through all the groups above it. */
  weight: number;
  path: KeyPath;
}

/** The leaves of the hierarchy of criteria at `path`, whose weights add up to `whole`. */
export function weighDimensions(
  source: ScenarioSource,
  { dimensions = [], judgements }: Pick<QosBlock, 'dimensions' | 'judgements'>,
  path: KeyPath,
  whole = 1,
): WeightedDimension[] {
  const weights = judgements
    ? judged(source, judgements, dimensions, [...path, 'judgements'])
    : dimensions.map(({ weight = 1 }) => weight);
  const sum = weights.reduce((total, weight) => total + weight, 0);
  return dimensions.flatMap((criterion, at) => {
    const place = [...path, 'dimensions', at];
    const weight = (whole * weights[at]) / sum;
    return criterion.dimensions || criterion.judgements
      ? weighDimensions(source, criterion, place, weight)
      : [{ ...criterion, weight, path: place }];
  });
}

function judged(
  source: ScenarioSource,
  judgements: NonNullable<QosBlock['judgements']>,
  criteria: QosCriterion[],
  path: KeyPath,
): number[] {
  const size = criteria.length;
  if (criteria.some(({ weight }) => weight !== undefined)) {
    throw source.error(path, 'stands in place of weights', "Remove it, or the dimensions' weights.");
  }
  if (size > MOST_CRITERIA) {
    throw source.error(path, `can compare at most ${MOST_CRITERIA} dimensions`, 'Put them in groups.');
  }
  if (size === 0 || judgements.length !== size || judgements.some((row) => row.length !== size)) {
    throw source.error(path, `needs a row and a column for each of the ${size} dimensions beside it`);
  }
  const matrix = judgements.map((row) => row.map(ratioOf));
  for (const [row, cells] of matrix.entries()) {
    const column = cells.findIndex((cell, at) => Math.abs(cell * matrix[at][row] - 1) > RECIPROCAL_SLACK);
    if (column < 0) continue;
    const wanted = column === row ? '1, as it is on the diagonal' : `1 over the ${judgements[column][row]} opposite it`;
    throw source.error([...path, row, column], `must be ${wanted}`);
  }
  const { weights, consistencyRatio } = weighByAhp(matrix);
  if (consistencyRatio <= MOST_INCONSISTENCY) return weights;
  throw source.error(
    path,
    `the judgements contradict each other: their consistency ratio is ${consistencyRatio.toFixed(3)}, above ${MOST_INCONSISTENCY}`,
    'If A matters twice as much as B, and B twice as much as C, then A should matter about four times as much as C.',
  );
}

function ratioOf(cell: number | string): number {
  const [above, below = 1] = String(cell).split('/').map(Number);
  return above / below;
}
