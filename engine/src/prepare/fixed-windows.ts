import { MINUTE_MS } from '@cloudtick/kernel';
import { period, type ScenarioSource } from '@cloudtick/scenario';

/**
 * Gives an end to every Prometheus query that runs up to the present. Threads and workers each ask for
 * themselves, and must all get the same series.
 */
export function withFixedWindows(source: ScenarioSource, nowMs = Date.now()): ScenarioSource {
  let fixed = source;
  const visit = (node: unknown, path: string[], above: unknown[]) => {
    // A YAML anchor can hold itself.
    if (typeof node !== 'object' || node === null || above.includes(node)) return;
    const { prometheus, to, step } = node as Record<string, unknown>;
    if (typeof prometheus === 'string' && to === undefined) {
      const stepMs = period.safeParse(step).data ?? MINUTE_MS;
      fixed = fixed.with([...path, 'to'].join('.'), new Date(nowMs - (nowMs % stepMs)).toISOString(), source.name);
    }
    for (const [key, child] of Object.entries(node)) visit(child, [...path, key], [...above, node]);
  };
  visit(source.data, [], []);
  return fixed;
}
