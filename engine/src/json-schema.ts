import { type Policy, predictorBlock, scalerBlock, scenarioSchema, schedulerBlock } from '@cloudtick/scenario';
import * as z from 'zod';
import { builtIns, type Catalog } from './catalog.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/**
 * The scenario's JSON Schema, for editors and forms. Each policy block lists its policies in an
 * `enum`, and has one `if`/`then` under `allOf` for each policy's own parameters.
 */
export function scenarioJsonSchema(catalog: Catalog = builtIns): JsonSchema {
  const blocks: [z.ZodObject, string, readonly Policy[]][] = [
    [schedulerBlock, 'policy', catalog.schedulers],
    [scalerBlock, 'policy', catalog.scalers],
    [predictorBlock, 'model', catalog.forecasters],
  ];
  return z.toJSONSchema(scenarioSchema, {
    io: 'input',
    target: 'draft-7',
    override({ zodSchema, jsonSchema }) {
      const shape = 'shape' in zodSchema._zod.def ? zodSchema._zod.def.shape : undefined;
      const [block, key, policies] = blocks.find(([candidate]) => candidate.shape === shape) ?? [];
      if (!block || !key || !policies) return;
      const properties = jsonSchema.properties as Record<string, JsonSchema>;
      properties[key].enum = policies.map(({ name }) => name);
      if (properties.placement) properties.placement.enum = catalog.placements.map(({ name }) => name);
      jsonSchema.allOf = policies.map((policy) => parametersOf(policy, key, properties[key].default === policy.name));
    },
  });
}

function parametersOf({ name, description, params }: Policy, key: string, isDefault: boolean): JsonSchema {
  const { properties, required } = z.toJSONSchema(params, { io: 'input', target: 'draft-7' });
  return {
    if: { properties: { [key]: { const: name } }, required: isDefault ? [] : [key] },
    // biome-ignore lint/suspicious/noThenProperty: this is the JSON Schema keyword.
    then: { title: name, description, properties, required },
  };
}
