import { ScenarioSource, seriesOptions } from '@cloudtick/scenario';
import { rangeOf } from '@cloudtick/workload';
import { expect, test } from 'vitest';
import { queriesIn, withFixedWindows } from './queries.ts';

test.each([{}, { last: '2d' }, { step: '1h' }, { from: '2025-01-01' }])(
  'a query with %o asks for the same range later on',
  (given) => {
    const nowMs = Date.UTC(2025, 0, 20, 10, 23, 45);
    const source = new ScenarioSource({
      services: [{ demand: { prometheus: 'http://127.0.0.1', query: 'up', ...given } }],
    });
    const { prometheus, query, ...fixed } = withFixedWindows(source, nowMs).data.services[0].demand;
    expect(rangeOf(seriesOptions.parse(fixed), nowMs + 9e6, 'test')).toEqual(
      rangeOf(seriesOptions.parse(given), nowMs, 'test'),
    );
  },
);

test('a label or a metric named prometheus is no query', () => {
  const demand = { series: 'load.json', labels: { prometheus: 'monitoring/k8s' } };
  const metrics = { prometheus: { prometheus: 'http://127.0.0.1', query: 'up' } };
  expect(queriesIn({ demand, metrics }).map(({ path }) => path)).toEqual([['metrics', 'prometheus']]);
});
