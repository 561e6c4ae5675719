import querystring from 'node:querystring';
import { InputError, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';
import { formatDuration } from '@cloudtick/scenario';
import { queryRange } from '@cloudtick/workload';
import { httpError, jsonIn, quotable, unreachable } from '../answers.ts';
import { CloudError, type DemandSource } from '../provider.ts';
import { bearerFrom } from '../token.ts';
import { selectorsIn } from './selectors.ts';

/** Twice Prometheus's default scrape interval. */
const STALE_AFTER_MS = 2 * MINUTE_MS;
const CREDENTIALS_WANTED = 'it wants credentials: give a tokenFile, or user:password in the URL';
const CREDENTIALS_REFUSED = 'check that the credentials are current, and that they may query';

export interface PrometheusQuery {
  prometheus: string;
  query: string;
  tokenFile?: string;
  freshness?: string;
  /** Of the history. */
  step?: number;
}

type Point = [unixSeconds: number, value: string];

interface Answer {
  status: string;
  error: string;
  warnings: string[];
  data: { resultType: 'scalar'; result: Point } | { resultType: 'vector'; result: { value?: Point }[] };
}

export function prometheusSource(
  block: PrometheusQuery,
  timeoutMs: number,
  staleAfterMs = STALE_AFTER_MS,
): DemandSource {
  const { query, tokenFile, freshness, step: stepMs = MINUTE_MS } = block;
  const { origin, host, pathname, search, username, password } = new URL(block.prometheus);
  const base = origin + pathname.replace(/\/$/, '');
  const server = `Prometheus at ${host}`;
  const selectors = freshness ? [freshness] : selectorsIn(query);
  const counter = selectorsIn(query).find((selector) => /^[\w:]+_total\b/.test(selector));
  if (counter && !query.includes('[')) {
    throw new CloudError('refused', `${counter} is a counter, which only grows; ask for sum(rate(${counter}[2m]))`);
  }

  async function headers(): Promise<{ authorization?: string }> {
    if (tokenFile) return { authorization: await bearerFrom(tokenFile) };
    // Unlike decodeURIComponent, this keeps a % that starts no escape, as URLs do.
    const user = Buffer.from(querystring.unescape(`${username}:${password}`));
    return username || password ? { authorization: `Basic ${user.toString('base64')}` } : {};
  }

  /** The value of each series, by default now. */
  async function ask(expression: string, unixSeconds?: number): Promise<Point[]> {
    const sent = await headers();
    const response = await fetch(`${base}/api/v1/query${search}`, {
      method: 'POST',
      headers: sent,
      body: new URLSearchParams({ query: expression, ...(unixSeconds && { time: String(unixSeconds) }) }),
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    }).catch(unreachable(server));
    const { status, error = '', warnings, data } = jsonIn<Answer>(await response.text().catch(unreachable(server)));
    const quoted = (text: string) => quotable(String(text), sent.authorization);
    if (status !== 'success') {
      const advice = sent.authorization ? CREDENTIALS_REFUSED : CREDENTIALS_WANTED;
      const detail = [quoted(error), [401, 403].includes(response.status) && advice].filter(Boolean).join('; ');
      throw httpError(server, response.status, detail, response.headers.get('retry-after'));
    }
    // A warning is how a partial answer shows, as when one store of several is down.
    if (warnings?.length) throw new CloudError('failed', `${server} warned: ${quoted(warnings[0])}`);
    if (data?.resultType === 'scalar') return [data.result];
    if (data?.resultType === 'vector') return data.result.map(({ value }) => value ?? [0, 'NaN']);
    throw new CloudError('refused', 'the query must give one number, not a range');
  }

  /** When the selector's newest sample was taken, in Unix seconds; nothing if that is too long ago by the server's clock. */
  async function sampledAt(selector: string): Promise<number | undefined> {
    const [[nowSeconds, text] = [0, 'NaN']] = await ask(`max(timestamp(${selector}))`);
    return (nowSeconds - Number(text)) * SECOND_MS <= staleAfterMs ? Number(text) : undefined;
  }

  return {
    /**
     * An answer bears the time of the query, not of its samples, and a rate whose samples have stopped
     * sinks gently to nothing. So the samples are dated first, and the query is asked as of then.
     */
    async latest() {
      const times = await Promise.all(selectors.map(sampledAt));
      const stale = selectors[times.indexOf(undefined)];
      const point = theOnly(
        await ask(query, stale || times.length === 0 ? undefined : Math.min(...(times as number[]))),
      );
      if (stale) throw new CloudError('failed', `${stale} has no sample from the last ${formatDuration(staleAfterMs)}`);
      if (!point) throw new CloudError('failed', 'the query gives no series');
      return Number(point[1]);
    },
    async history(from, toMs) {
      const sent = await headers();
      const range = { fromMs: Math.ceil(from / stepMs) * stepMs, toMs, stepMs };
      if (range.fromMs >= toMs) return [];
      const found = await queryRange({ url: base + search, query, ...range, headers: sent }).catch((cause: Error) => {
        throw new CloudError(
          cause instanceof InputError ? 'refused' : 'failed',
          quotable(cause.message, sent.authorization),
        );
      });
      const { timeMs = [], value = [] } = theOnly(found) ?? {};
      return Array.from(timeMs, (unixMs, row) => ({ unixMs, value: value[row] }));
    },
  };
}

function theOnly<Series>(found: Series[]): Series | undefined {
  if (found.length > 1) throw new CloudError('refused', 'the query gives several series; wrap it in sum(...)');
  return found[0];
}
