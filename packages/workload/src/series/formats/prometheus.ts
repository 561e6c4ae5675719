import { InputError, SECOND_MS } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import * as z from 'zod';
import { quoted, readJson, shaped } from '../../data-file.ts';
import { isDocument } from '../../source.ts';
import type { Labelled, SeriesFormat } from '../series-format.ts';

/** The answer to a range query, whole or from `data` or `result` down. */
export const prometheus: SeriesFormat = {
  name: 'prometheus',
  units: 'not stated',
  recognises: ({ file }) => isDocument(file) && /"(resultType|errorType|metric)"\s*:/.test(file.head),
  read: async ({ file }) => parseMatrix(await readJson(file), file.path),
};

export function parseMatrix(json: unknown, place: string): Labelled[] {
  const answer = (json ?? {}) as { status?: unknown; error?: unknown; data?: unknown };
  if (answer.status === 'error')
    throw new InputError(place, `Prometheus refused the query: ${String(JSON.stringify(answer.error)).slice(0, 400)}`);
  const data = (answer.data ?? answer) as { resultType?: unknown; result?: unknown };
  if ((data.resultType ?? 'matrix') !== 'matrix')
    throw new InputError(
      place,
      `holds a ${JSON.stringify(data.resultType).slice(0, 40)} result, not a range of samples`,
      'Ask /api/v1/query_range.',
    );
  // Points are checked by hand below, as there may be millions.
  const points = z.custom<unknown[]>(Array.isArray, 'expected a list of [time, "value"]');
  const result = z.array(z.object({ metric: z.record(z.string(), z.string()).default({}), values: points }));
  const all = shaped(
    result.max(LIMITS.series, `is past the limit of ${LIMITS.series} series`),
    data.result ?? data,
    place,
  );
  return all.map(({ metric, values }, index) => {
    const timeMs = new Float64Array(values.length);
    const value = timeMs.map((_, row) => {
      const point = values[row];
      const [seconds, text] = Array.isArray(point) ? point : [];
      const amount =
        typeof text === 'string' && text !== '' ? Number(text) : typeof text === 'number' ? text : undefined;
      if (
        typeof seconds !== 'number' ||
        amount === undefined ||
        (Number.isNaN(amount) && !/^(NaN|[+-]?Inf)$/.test(text))
      )
        throw new InputError(
          place,
          `series ${index + 1}, sample ${row + 1}: ${quoted(JSON.stringify(point))} is not [time, "value"]`,
        );
      timeMs[row] = Math.round(seconds * SECOND_MS);
      return amount;
    });
    return { name: metric.__name__ ?? '', labels: metric, count: values.length, timeMs, value };
  });
}

/** The series as the JSON that `parseMatrix` reads back. */
export function writeMatrix(all: Labelled[]): string {
  const result = all.map(({ labels, timeMs, value }) => ({
    metric: labels,
    values: Array.from(timeMs, (ms, row) => [ms / SECOND_MS, Number.isFinite(value[row]) ? String(value[row]) : 'NaN']),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}
