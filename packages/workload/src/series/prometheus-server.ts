import querystring from 'node:querystring';
import { DAY_MS, InputError, joinRows, MINUTE_MS, RunError, SECOND_MS } from '@cloudtick/kernel';
import { LIMITS, type SeriesOptions } from '@cloudtick/scenario';
import { windowOf } from '../window.ts';
import { parseMatrix } from './formats/prometheus.ts';
import type { Labelled } from './series-format.ts';

/** Prometheus refuses more than 11,000 points a series. */
const PAGE_POINTS = 10_000;
const TIMEOUT_MS = 2 * MINUTE_MS;
const DEFAULT_HISTORY_MS = 7 * DAY_MS;
const DENIED = [401, 403];
const TOO_MANY_REQUESTS = 429;

export interface RangeQuery {
  url: string;
  query: string;
  /** Unix times. Both ends are included. */
  fromMs: number;
  toMs: number;
  stepMs: number;
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

/** The range that reading options ask of a server: by default the last week, at one minute. */
export function rangeOf(
  options: SeriesOptions,
  nowMs: number,
  place: string,
): Pick<RangeQuery, 'fromMs' | 'toMs' | 'stepMs'> {
  const { step: stepMs = MINUTE_MS, from, last = from === undefined ? DEFAULT_HISTORY_MS : undefined } = options;
  const endMs = Math.floor(nowMs / stepMs) * stepMs;
  const { fromMs, toMs } = windowOf({ ...options, last }, { startMs: 0, endMs, originMs: 0 }, place);
  if (fromMs < 1000 * DAY_MS)
    throw new InputError(place, 'a server has no start to count from', 'Give "from" and "to" as dates, or use "last".');
  return { fromMs, toMs: Math.min(toMs, endMs) - 1, stepMs };
}

/** Asks in as many pages as the server's limit calls for, and joins each series' parts. */
export async function queryRange(range: RangeQuery): Promise<Labelled[]> {
  const { fromMs, toMs, stepMs } = range;
  const place = serverName(range.url);
  const tooMany = () =>
    new InputError(
      place,
      `the answer is past the limit of ${LIMITS.samples} samples`,
      'Sum in the query, or give a longer step.',
    );
  if ((toMs - fromMs) / stepMs > LIMITS.samples) throw tooMany();
  const parts = new Map<string, Labelled[]>();
  let samples = 0;
  for (let startMs = fromMs; startMs <= toMs; startMs += PAGE_POINTS * stepMs) {
    const answer = await askPage(range, startMs, Math.min(toMs, startMs + (PAGE_POINTS - 1) * stepMs));
    for (const series of parseMatrix(answer, place)) {
      const key = JSON.stringify(Object.entries(series.labels).sort());
      parts.set(key, [...(parts.get(key) ?? []), { ...series, stepMs }]);
      samples += series.count;
    }
    if (samples > LIMITS.samples) throw tooMany();
  }
  return Array.from(parts.values(), (pages) => joinRows(pages));
}

/** The server's address without any password in it. */
export function serverName(url: string): string {
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/\/+$/, '');
}

async function askPage(
  { url, query, stepMs, signal, headers }: RangeQuery,
  startMs: number,
  endMs: number,
): Promise<string> {
  const place = serverName(url);
  const { username, password, search } = new URL(url);
  // Unlike decodeURIComponent, this takes a bare % in a password as it stands.
  const login = Buffer.from(querystring.unescape(`${username}:${password}`)).toString('base64');
  const [start, end, step] = [startMs, endMs, stepMs].map((ms) => String(ms / SECOND_MS));
  const pieces: Uint8Array[] = [];
  let response: Response;
  try {
    response = await fetch(`${place}/api/v1/query_range${search}`, {
      method: 'POST',
      body: new URLSearchParams({ query, start, end, step }),
      headers: { ...(username && { authorization: `Basic ${login}` }), ...headers },
      // A redirect could lead to a host that the scenario may not ask.
      redirect: 'manual',
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    let bytes = 0;
    for await (const piece of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      bytes += piece.length;
      if (bytes > LIMITS.jsonBytes) throw new Error(`a page is past the limit of ${LIMITS.jsonBytes / 1e6} MB`);
      pieces.push(piece);
    }
  } catch (failure) {
    signal?.throwIfAborted();
    const { message, cause } = failure as Error;
    throw new RunError(`Prometheus at ${place} gave no answer: ${(cause as Error | undefined)?.message || message}`);
  }
  if (response.status >= 500) throw new RunError(`Prometheus at ${place} failed with status ${response.status}`);
  const answer = Buffer.concat(pieces).toString();
  // Prometheus's own errors are JSON with a status. Any other comes from what stands before it.
  if (response.ok ? /^\s*\{/.test(answer) : /"status"\s*:\s*"error"/.test(answer) && !DENIED.includes(response.status))
    return answer;
  throw refusal(response, place);
}

function refusal({ ok, status }: Response, place: string): Error {
  if (status === TOO_MANY_REQUESTS) return new RunError(`Prometheus at ${place} is too busy: status ${status}`);
  if (DENIED.includes(status))
    return new InputError(
      place,
      `denied access with status ${status}`,
      'Check the login: a user and password in the URL (https://USER:PASSWORD@host), or for "live" a tokenFile.',
    );
  return new InputError(
    place,
    `answered with status ${status}${ok ? ' and no JSON' : ''}`,
    "Give the server's own address, with no /graph or /api in it.",
  );
}
