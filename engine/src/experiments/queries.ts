import { MINUTE_MS } from '@cloudtick/kernel';
import { period, type ScenarioSource } from '@cloudtick/scenario';

interface Query {
  path: string[];
  block: Record<string, unknown>;
}

/** The blocks of an unchecked scenario that ask Prometheus. A label or a metric may be named `prometheus` too. */
export function queriesIn(node: unknown, path: string[] = [], above: unknown[] = []): Query[] {
  // A YAML anchor can hold itself.
  if (typeof node !== 'object' || node === null || above.includes(node)) return [];
  const block = node as Query['block'];
  if (typeof block.prometheus === 'string' && typeof block.query === 'string') return [{ path, block }];
  return Object.entries(block).flatMap(([key, child]) => queriesIn(child, [...path, key], [...above, node]));
}

/**
 * Gives an end to every Prometheus query that runs up to the present. Workers each ask for
 * themselves, and must all get the same series.
 */
export function withFixedWindows(source: ScenarioSource, nowMs: number): ScenarioSource {
  return queriesIn(source.data)
    .filter(({ block }) => block.to === undefined)
    .reduce((fixed, { path, block }) => {
      const stepMs = period.safeParse(block.step).data ?? MINUTE_MS;
      return fixed.with([...path, 'to'].join('.'), new Date(nowMs - (nowMs % stepMs)).toISOString(), source.name);
    }, source);
}
