import { MINUTE_MS } from '@cloudtick/kernel';
import { formatDuration } from '@cloudtick/scenario';
import { queryRange } from '@cloudtick/workload';
import { httpError, jsonIn, quotable, unreachable } from '../answers.ts';
import { CloudError, type DemandSource } from '../provider.ts';
import { bearerFrom } from '../token.ts';
import { selectorsIn } from './selectors.ts';

/** Twice Prometheus's default scrape interval. */
const STALE_AFTER_MS = 2 * MINUTE_MS;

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
    const user = Buffer.from(decodeURIComponent(`${username}:${password}`));
    return username || password ? { authorization: `Basic ${user.toString('base64')}` } : {};
  }

  /** The value of each series, now. */
  async function ask(expression: string): Promise<number[]> {
    const sent = await headers();
    const response = await fetch(`${base}/api/v1/query${search}`, {
      method: 'POST',
      headers: sent,
      body: new URLSearchParams({ query: expression }),
      redirect: 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    }).catch(unreachable(server));
    const { status, error = '', warnings, data } = jsonIn<Answer>(await response.text().catch(unreachable(server)));
    const quoted = (text: string) => quotable(String(text), sent.authorization);
    if (status !== 'success')
      throw httpError(server, response.status, quoted(error), response.headers.get('retry-after'));
    // A warning is how a partial answer shows, as when one store of several is down.
    if (warnings?.length) throw new CloudError('failed', `${server} warned: ${quoted(warnings[0])}`);
    if (data?.resultType === 'scalar') return [Number(data.result[1])];
    if (data?.resultType === 'vector') return data.result.map(({ value }) => Number(value?.[1]));
    throw new CloudError('refused', 'the query must give one number, not a range');
  }

  /**
   * An answer bears the time of the query, not of its samples, and a rate over a target that has gone
   * sinks gently to nothing. So the samples behind it are dated separately, by the server's own clock.
   */
  async function checkFresh(selector: string): Promise<void> {
    const [ageSeconds] = await ask(`time() - max(timestamp(${selector}))`);
    if (ageSeconds * 1000 <= staleAfterMs) return;
    throw new CloudError('failed', `${selector} has no sample from the last ${formatDuration(staleAfterMs)}`);
  }

  return {
    async latest() {
      const value = theOnly(await ask(query));
      if (value === undefined) throw new CloudError('failed', 'the query gives no series');
      await Promise.all(selectors.map(checkFresh));
      return value;
    },
    async history(from, toMs) {
      const sent = await headers();
      const range = { fromMs: Math.ceil(from / stepMs) * stepMs, toMs, stepMs };
      if (range.fromMs >= toMs) return [];
      const found = await queryRange({ url: base + search, query, ...range, headers: sent }).catch((cause: Error) => {
        throw new CloudError('failed', quotable(cause.message, sent.authorization));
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
