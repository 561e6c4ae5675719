import { InputError, joinRows, SECOND_MS } from '@cloudtick/kernel';
import * as z from 'zod';
import { readJson, shaped } from '../../data-file.ts';
import { isDocument } from '../../source.ts';
import { dateIn } from '../../tables/times.ts';
import type { Labelled, SeriesFormat } from '../series-format.ts';

const STATISTICS = ['Average', 'Sum', 'Minimum', 'Maximum', 'SampleCount'] as const;

/** What `aws cloudwatch get-metric-statistics` and `get-metric-data` print. */
export const cloudWatch: SeriesFormat = {
  name: 'cloudwatch',
  units: 'not stated',
  recognises: ({ file }) => isDocument(file) && /"(Datapoints|MetricDataResults)"\s*:/.test(file.head),

  async read({ file, notes }) {
    const json = await readJson(file);
    const all = parseCloudWatch(json, file.path);
    if ((json as { NextToken?: string }).NextToken)
      notes.add('the answer has a NextToken, so it is only one page of the data');
    return all;
  },
};

function schema() {
  const time = z
    .union([z.number(), z.string()])
    .transform((given) => (typeof given === 'string' ? dateIn(given) : Math.round(given * SECOND_MS)))
    .pipe(z.number('expected a time'));
  const amount = z.number().optional();
  const statistics = { Average: amount, Sum: amount, Minimum: amount, Maximum: amount, SampleCount: amount };
  const point = z.object({
    Timestamp: time,
    Unit: z.string().optional(),
    ExtendedStatistics: z.record(z.string(), z.number()).optional(),
    ...statistics,
  });
  const result = z.object({
    Id: z.string().default(''),
    Label: z.string().default(''),
    Timestamps: z.array(time).default([]),
    Values: z.array(z.number()).default([]),
  });
  return z.object({ Datapoints: z.array(point).default([]), MetricDataResults: z.array(result).default([]) });
}

/** A series for each statistic, or for each query. */
function parseCloudWatch(json: unknown, place: string): Labelled[] {
  const { Datapoints: points, MetricDataResults: results } = shaped(schema(), json, place);
  const extended = new Set(points.flatMap((point) => Object.keys(point.ExtendedStatistics ?? {})));
  const statistic = (name: string, figureOf: (point: (typeof points)[number]) => number | undefined): Labelled => ({
    name,
    labels: {},
    unit: points[0].Unit,
    count: points.length,
    timeMs: Float64Array.from(points, (point) => point.Timestamp),
    value: Float64Array.from(points, (point) => figureOf(point) ?? Number.NaN),
  });
  // The command prints a query's pages one after the other.
  const pages = new Map<string, Labelled[]>();
  for (const { Id, Label, Timestamps, Values } of results) {
    if (Timestamps.length !== Values.length)
      throw new InputError(place, `has ${Timestamps.length} Timestamps but ${Values.length} Values`);
    const page = {
      name: Label || Id,
      labels: { Id, Label },
      count: Values.length,
      timeMs: Float64Array.from(Timestamps),
      value: Float64Array.from(Values),
    };
    const key = `${Id}\n${Label}`;
    pages.set(key, [...(pages.get(key) ?? []), page]);
  }
  return [
    ...STATISTICS.filter((name) => points.some((point) => point[name] !== undefined)).map((name) =>
      statistic(name, (point) => point[name]),
    ),
    ...Array.from(extended, (name) => statistic(name, (point) => point.ExtendedStatistics?.[name])),
    ...Array.from(pages.values(), (parts) => joinRows(parts)),
  ];
}
