import { expect, test } from 'vitest';
import { selectorsIn } from './selectors.ts';

test.each([
  ['sum(rate(http_requests_total{job="web"}[2m]))', ['http_requests_total{job="web"}']],
  ['sum by (pod, node) (rate(a[5m:30s] offset 1h)) / ON(pod) group_left(x) b', ['a', 'b']],
  ['sum(a) without (instance) > bool 1e3 or vector(0)', ['a']],
  ['a * on() group_left orders:rate5m and a', ['a', 'orders:rate5m']],
  ['sum({__name__="a", path=~"/v1/.{2}\\"}"}) # or b', ['{__name__="a", path=~"/v1/.{2}\\"}"}']],
  ['label_replace(up @ end(), "to", "$1", "from", "(.*)") < +Inf', ['up']],
  ['count_values ("v", info) unless online', ['info', 'online']],
  ['vector(time() % 0x10)', []],
])('%s', (query, selectors) => {
  expect(selectorsIn(query)).toEqual(selectors);
});
