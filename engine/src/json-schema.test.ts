import { expect, test } from 'vitest';
import { scenarioJsonSchema } from './json-schema.ts';

test("the JSON Schema lists each policy with that policy's parameters", () => {
  const { scaler } = scenarioJsonSchema().properties.services.items.properties;
  expect(scaler.properties.policy.enum).toContain('predictive');
  const predictive = scaler.allOf.find((rule) => rule.then.title === 'predictive');
  expect(predictive.then.properties.risk).toMatchObject({ type: 'number', default: 0.01 });
});
