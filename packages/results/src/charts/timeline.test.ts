import { expect, test } from 'vitest';
import { scalingEvents, serviceCharts } from './timeline.ts';

test("a service's charts have dates where its demand has", () => {
  const services = [
    { name: 'dated', start: '2026-03-09T00:00:00.000Z' },
    { name: 'undated', start: null },
  ];
  const result = { scenario: {}, timeline: [], summary: { simulatedSeconds: 1, services } };
  const origins = services.map(({ name }) => serviceCharts(result, { name, unit: 'rps' })[0].originMs);
  expect(origins).toEqual([Date.UTC(2026, 2, 9), undefined]);
});

test('among many actions, the rise at a spike is marked beside the larger fall after it', () => {
  const decisions = Array.from({ length: 4000 }, (_, at) => {
    return { target: 'web', timeSeconds: at, from: 5, to: at % 2 ? 4 : 6, inputs: {} };
  });
  Object.assign(decisions[2010], { from: 5, to: 40 });
  Object.assign(decisions[2011], { from: 50, to: 5 });
  const events = scalingEvents({ decisions }, 'web', 0, 4_000_000);
  expect(events.length).toBeLessThanOrEqual(80);
  expect(events.map(({ label }) => label).join()).toContain('Scaled up from 5 to 40,Scaled down from 50 to 5');
});
