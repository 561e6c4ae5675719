import { InputError, SECOND_MS } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import * as z from 'zod';
import { jsonIn, jsonTextOf, quoted, shaped } from '../../data-file.ts';
import { isDocument } from '../../source.ts';
import type { Labelled, Samples, SeriesFormat } from '../series-format.ts';

/** A series' points. No key and no object can be inside it. */
const POINT_LIST = /"values"\s*:\s*\[([^{}:]*)\]/g;
const POINT = /\s*\[\s*(-?\d[\d.eE+-]*)\s*,\s*(?:"([^"]+)"|(-?\d[\d.eE+-]*))\s*\]\s*(?:,|$)/y;
/** `[0,0],` */
const LEAST_POINT_LENGTH = 6;

/** The answer to a range query, whole or from `data` or `result` down. */
export const prometheus: SeriesFormat = {
  name: 'prometheus',
  units: 'not stated',
  recognises: ({ file }) => isDocument(file) && /"(resultType|errorType|metric)"\s*:/.test(file.head),
  read: async ({ file }) => parseMatrix(await jsonTextOf(file), file.path),
};

export function parseMatrix(text: string, place: string): Labelled[] {
  // As JSON, each point would become a list and a string, which takes three times as long and ten times the memory.
  const lists: string[] = [];
  const outline = text.replace(POINT_LIST, (_, list) => `"values":[${lists.push(list) - 1}]`);
  const answer = (outlineIn(outline, text, place) ?? {}) as { status?: unknown; error?: unknown; data?: unknown };
  if (answer.status === 'error')
    throw new InputError(place, `Prometheus refused the query: ${String(JSON.stringify(answer.error)).slice(0, 400)}`);
  const data = (answer.data ?? answer) as { resultType?: unknown; result?: unknown };
  if ((data.resultType ?? 'matrix') !== 'matrix')
    throw new InputError(
      place,
      `holds a ${JSON.stringify(data.resultType).slice(0, 40)} result, not a range of samples`,
      'Ask /api/v1/query_range.',
    );
  if (!Array.isArray(data.result ?? data))
    throw new InputError(place, 'has no list of series', 'Give the answer of /api/v1/query_range.');
  const list = z.custom<[number]>(
    (values) => Array.isArray(values) && values.length === 1 && typeof lists[values[0]] === 'string',
    'expected a list of [time, "value"]',
  );
  const result = z.array(z.object({ metric: z.record(z.string(), z.string()).default({}), values: list }));
  const all = shaped(
    result.max(LIMITS.series, `is past the limit of ${LIMITS.series} series`),
    data.result ?? data,
    place,
  );
  return all.map(({ metric, values: [at] }, index) => ({
    name: metric.__name__ ?? '',
    labels: metric,
    ...pointsIn(lists[at].trim(), place, index),
  }));
}

function outlineIn(outline: string, whole: string, place: string): unknown {
  try {
    return JSON.parse(outline);
  } catch {
    // Only the whole text gives the fault's true position.
    return jsonIn(whole, place);
  }
}

function pointsIn(list: string, place: string, series: number): Samples {
  const timeMs = new Float64Array(Math.ceil(list.length / LEAST_POINT_LENGTH));
  const value = new Float64Array(timeMs.length);
  let count = 0;
  for (POINT.lastIndex = 0; POINT.lastIndex < list.length; count++) {
    const from = POINT.lastIndex;
    const point = POINT.exec(list);
    const amount = point ? (point[2] ?? point[3]) : '';
    timeMs[count] = Math.round(Number(point?.[1]) * SECOND_MS);
    value[count] = Number(amount);
    if (Number.isFinite(timeMs[count]) && (!Number.isNaN(value[count]) || /^(NaN|[+-]?Inf)$/.test(amount))) continue;
    const written = list.slice(from, list.indexOf(']', from) + 1 || undefined).trim();
    throw new InputError(place, `series ${series + 1}, sample ${count + 1}: ${quoted(written)} is not [time, "value"]`);
  }
  return { count, timeMs: timeMs.slice(0, count), value: value.slice(0, count) };
}

/** The series as the JSON that `parseMatrix` reads back. */
export function writeMatrix(all: Labelled[]): string {
  const result = all.map(({ labels, timeMs, value }) => ({
    metric: labels,
    values: Array.from(timeMs, (ms, row) => [ms / SECOND_MS, Number.isFinite(value[row]) ? String(value[row]) : 'NaN']),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}
