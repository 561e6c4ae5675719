import { suggest } from '@cloudtick/kernel';
import type * as z from 'zod';

type Issue<Code> = Extract<z.core.$ZodRawIssue, { code: Code }>;

const KINDS: Record<string, string> = {
  object: 'keys with values',
  record: 'keys with values',
  array: 'a list',
  tuple: 'a list',
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
};

/** A fault in a scenario in our own words, with any mend on a second line. Undefined leaves it to zod. */
export function describeIssue(issue: z.core.$ZodRawIssue, otherKeys: string[]): string | undefined {
  if (issue.code === 'unrecognized_keys')
    return `unknown key\n${suggest(issue.keys[0], [...keysOf(issue), ...otherKeys])}`;
  if (issue.input === undefined) return 'is required';
  // The nearest spelling is a bad guess here: "rpm" is not "rps", nor "gpu" "cpu".
  if (issue.code === 'invalid_value') return `"${issue.input}" is not known\nChoose from: ${issue.values.join(', ')}.`;
  if (issue.code === 'invalid_type') return describeType(issue);
  if (typeof issue.input !== 'number') return undefined;
  if (issue.code === 'too_small') return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}`;
  if (issue.code === 'too_big') return `must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}`;
  return undefined;
}

function describeType(issue: Issue<'invalid_type'>): string {
  const { expected, input } = issue;
  if (input === null) return 'is empty\nFill it in, or remove it.';
  const nested = Array.isArray(input) ? KINDS.array : KINDS.object;
  const plain = (typeof input === 'string' ? JSON.stringify(input) : String(input)).slice(0, 60);
  const found = typeof input === 'object' ? nested : plain;
  return `expected ${KINDS[expected] ?? `a ${expected}`}, but found ${found}${mendOfType(issue, found)}`;
}

function mendOfType(issue: Issue<'invalid_type'>, found: string): string {
  const { expected, input } = issue;
  if (expected === 'array') return '\nStart each entry with "- ", or put them between [ and ].';
  if (typeof input === 'object') return '';
  if (expected === 'object' && issue.path?.length) return `\nFor example: { ${keysOf(issue)[0]}: ${found} }`;
  if (expected === 'string') return '\nPut it in quotes.';
  if (expected !== 'number' || typeof input !== 'string') return '';
  return input.endsWith('%') ? '\nWrite 70% as 0.7.' : '\nWrite plain digits, with no unit or quotes.';
}

function keysOf({ inst }: z.core.$ZodRawIssue): string[] {
  return Object.keys((inst as z.ZodObject).shape);
}
