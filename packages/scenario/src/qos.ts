import * as z from 'zod';

const MOST_DIMENSIONS = 1000;

const ratio = z.union([z.number().positive(), z.string().regex(/^[1-9]\d*\/[1-9]\d*$/)], {
  error: 'expected a number above 0, or a fraction such as 1/3',
});

const judgements = z
  .array(z.array(ratio))
  .optional()
  .describe('An AHP matrix in place of weights: row i, column j says how many times more i matters than j.');

const dimension = z.strictObject({
  name: z.string().min(1).describe("As in a task table's qos_NAME column and the nodes' qos."),
  weight: z.number().positive().optional().describe('Its weight among its siblings. By default, 1.'),
  best: z
    .union([z.enum(['larger', 'smaller']), z.number(), z.tuple([z.number(), z.number()])], {
      error: 'expected larger, smaller, a number or a range [from, to]',
    })
    .default('larger')
    .describe('Which raw values are best: larger, smaller, one number, or a range [from, to].'),
  low: z.number().optional().describe("The lower bound of the scale. By default, the column's least value."),
  high: z.number().optional().describe("The upper bound of the scale. By default, the column's greatest value."),
});

const group = dimension.extend({
  judgements,
  dimensions: z
    .array(dimension)
    .min(1)
    .optional()
    .describe('Makes this a group of dimensions, which share its weight.'),
});

const values = z.union(
  [
    z.string().min(1),
    z.array(z.array(z.number())).min(1),
    z.strictObject({
      uniform: z.tuple([z.number(), z.number()]).describe('Each value is drawn from this range, by the seed.'),
    }),
  ],
  { error: 'expected a file, a list of rows, or { uniform: [from, to] }' },
);

export const qosBlock = z.strictObject({
  dimensions: z
    .array(group)
    .max(MOST_DIMENSIONS)
    .optional()
    .describe("By default, the task table's qos_ columns, with equal weights and larger as better."),
  judgements,
  standardised: z.boolean().default(false).describe('Whether the values are already scores from 0 to 1.'),
  tasks: values
    .optional()
    .describe("A row for each task, in order of submission. By default, the table's qos_ columns."),
  nodes: values.optional().describe("A row for each node that runs tasks. By default, each group's own qos."),
});

export type QosBlock = z.output<typeof qosBlock>;
export type QosCriterion = z.output<typeof group>;
export type QosDimension = z.output<typeof dimension>;
export type QosValues = z.output<typeof values>;
