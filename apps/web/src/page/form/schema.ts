import { parse, stringify } from 'yaml';

/** The part of JSON Schema that forms are drawn from. */
export interface Shape {
  type?: string;
  description?: string;
  default?: unknown;
  /** What a duration or a quantity measures. */
  unit?: string;
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Shape>;
  required?: string[];
  items?: Shape;
  anyOf?: Shape[];
  allOf?: { if?: Shape; then?: Shape }[];
}

export type Path = (string | number)[];
export type Block = Record<string, unknown>;

const ACRONYMS = /\b(cpus?|gpus?|slo|onnx|qos|url|vms?|hpa|pue)\b/g;

export function isBlock(value: unknown): value is Block {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** "pricePerHour" as "Price per hour". */
export function labelOf(key: string): string {
  const words = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const spelt = words.replace(ACRONYMS, (word) => (word === 'qos' ? 'QoS' : word.toUpperCase().replace(/S$/, 's')));
  return spelt[0].toUpperCase() + spelt.slice(1);
}

/** The shape that a value is drawn with: of a union, the block if that is what it holds. */
export function shapeFor(shape: Shape, value: unknown): Shape {
  const blocks = shape.anyOf?.filter(({ properties }) => properties) ?? [];
  return blocks.length === 1 && isBlock(value) ? { description: shape.description, ...blocks[0] } : shape;
}

export function isGroup(shape: Shape): boolean {
  return shape.properties !== undefined || shape.items?.properties !== undefined;
}

/** In a block that names a policy: the key that names it, and the chosen policy's own shape. */
export function policyOf(shape: Shape, block: Block): { key: string; own: Shape } | undefined {
  for (const rule of shape.allOf ?? []) {
    const [key, wanted] = Object.entries(rule.if?.properties ?? {})[0] ?? [];
    if (key && rule.then && (block[key] ?? shape.properties?.[key].default) === wanted?.const)
      return { key, own: rule.then };
  }
  return undefined;
}

export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? stringify(value, { collectionStyle: 'flow', lineWidth: 0 }).trim() : String(value);
}

/** What typed text stands for. Text that is not valid stays text, and the server says what is wrong with it. */
export function valueFrom(text: string, shape: Shape): unknown {
  if (text.trim() === '') return undefined;
  if (shape.type === 'string') return text;
  const isList = shape.type === 'array' && !text.trim().startsWith('[');
  try {
    return parse(isList ? `[${text}]` : text, { logLevel: 'error' }) ?? undefined;
  } catch {
    return text;
  }
}
