import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, WEEK_MS } from '@cloudtick/kernel';
import * as z from 'zod';
import { LIMITS } from './limits.ts';

const NUMBER = String.raw`(?:\d+\.?\d*|\.\d+)`;
const TIME_UNITS_MS = { w: WEEK_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1 };
const DURATION_PART = new RegExp(`(${NUMBER}) ?(ms|[smhdw]) ?`, 'g');
const QUANTITY = new RegExp(`^(${NUMBER}(?:[eE][+-]?\\d+)?) ?([a-zA-Z]*)$`);
const MIB = 1_048_576;
const QUANTITY_SUFFIXES = new Map([
  ['', 1],
  ['m', 1e-3],
  ['k', 1e3],
  ['M', 1e6],
  ['G', 1e9],
  ['T', 1e12],
  ['P', 1e15],
  ['Ki', 1024],
  ['Mi', MIB],
  ['Gi', 1024 * MIB],
  ['Ti', MIB * MIB],
  ['Pi', 1024 * MIB * MIB],
]);

/** Milliseconds in `500ms`, `5m` or `1h30m`; NaN for anything else but a bare 0. */
export function parseDuration(text: string): number {
  if (text === '0') return 0;
  if (text === '' || text.replace(DURATION_PART, '') !== '') return Number.NaN;
  let totalMs = 0;
  for (const [, amount, unit] of text.matchAll(DURATION_PART)) {
    totalMs += Number(amount) * TIME_UNITS_MS[unit as keyof typeof TIME_UNITS_MS];
  }
  return Math.round(totalMs);
}

/** The shortest exact spelling in one unit. */
export function formatDuration(ms: number): string {
  const [unit, unitMs] = Object.entries(TIME_UNITS_MS).find(
    ([name, size]) => name !== 'w' && ms >= size && ms % size === 0,
  ) ?? ['s', SECOND_MS];
  return `${ms / unitMs}${unit}`;
}

/** The plain number that a Kubernetes quantity such as `500m` or `4Gi` stands for, or NaN. */
export function parseQuantity(text: string): number {
  const [, amount, suffix] = QUANTITY.exec(text) ?? [];
  return Number(amount) * (QUANTITY_SUFFIXES.get(suffix) ?? Number.NaN);
}

/** Text in the scenario, a whole number in the program. */
function measure(kind: {
  unit: string;
  parse(text: string): number;
  format(amount: number): string | number;
  expected: string;
  least?: number;
  most: number;
}) {
  const written = z.union([z.string(), z.number()], {
    error: (issue) => (issue.input === undefined ? undefined : `expected ${kind.expected}`),
  });
  return z.codec(written.meta({ unit: kind.unit }), z.number(), {
    decode(input, { issues }) {
      const amount = kind.parse(String(input).trim());
      const refuse = (message: string) => issues.push({ code: 'custom', input, message });
      if (Number.isNaN(amount)) refuse(`"${input}" is not ${kind.expected}`);
      else if (amount < (kind.least ?? 0)) refuse(`must be at least ${kind.format(kind.least ?? 0)}`);
      else if (amount > kind.most) refuse(`${input} is past the limit of ${kind.format(kind.most)}`);
      return amount;
    },
    encode: kind.format,
  });
}

const time = {
  unit: 'duration',
  parse: parseDuration,
  format: formatDuration,
  expected: 'a duration with its unit, such as 500ms, 30s, 5m or 7d',
  most: LIMITS.timeMs,
};

/** Read as milliseconds. */
export const duration = measure(time);
/** A duration above zero. */
export const period = measure({ ...time, least: 1 });

/** Cores or GPUs, read as thousandths. */
export const millis = measure({
  unit: 'cores',
  parse: (text) => roundUp(parseQuantity(text) * 1000),
  format: (amount) => amount / 1000,
  expected: 'a quantity such as 2, 0.5 or 500m',
  most: LIMITS.amount,
});

/** Memory or disk, read as MiB. */
export const mebibytes = measure({
  unit: 'bytes',
  parse(text) {
    const bytes = parseQuantity(text);
    // "256" and "512m" are valid quantities, of 256 bytes and half a byte, but nobody means that.
    return bytes > 0 && bytes < MIB / 2 ? Number.NaN : roundUp(bytes / MIB);
  },
  format: (mib) => (mib % 1024 === 0 ? `${mib / 1024}Gi` : `${mib}Mi`),
  expected: 'a size of 1Mi or more with its unit, such as 512Mi, 4Gi or 1Ti',
  most: LIMITS.amount,
});

/** A share of the whole. */
export const share = z.number().min(0).max(1, 'is a share from 0 to 1, so write 70% as 0.7');

/** The least whole number that covers `amount`, forgiving the rounding error of the sum behind it. */
export function roundUp(amount: number): number {
  return Math.ceil(amount * (1 - 1e-9));
}
