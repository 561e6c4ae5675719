export type DecimalMark = 'point' | 'comma';

const MISSING = /^(|-+|nan|n\/?a|#n\/a|null|none|nat|undefined|unknown|not started|not finished)$/i;
const INFINITE = /^[+-]?(inf|infinity|∞)$/i;
const spelling = (group: string, mark: string) =>
  new RegExp(`^[+-]?((\\d+|[1-9]\\d{0,2}([${group}\\s'’]\\d{3})+)([${mark}]\\d*)?|[${mark}]\\d+)(e[+-]?\\d+)?$`, 'i');
const SPELLINGS = { point: spelling(',', '.'), comma: spelling('.', ',') };

/** A rate or a percentage as Grafana formats it: `1.2K req/s`, `35%`. */
const FORMATTED = /^(.*\d) ?(?:(K|Mil|Bil)|(?:([KMB])? ?(?:req\/s|ops\/s|c\/s|rps))|%)$/;
const PREFIXES: Record<string, number> = { K: 1e3, M: 1e6, Mil: 1e6, B: 1e9, Bil: 1e9 };

export function isMissing(cell: string): boolean {
  return MISSING.test(cell);
}

/** The number that `cell` spells with that decimal mark, if it spells one. */
export function numberIn(cell: string, mark: DecimalMark): number | undefined {
  if (SPELLINGS[mark].test(cell))
    return Number(mark === 'point' ? cell.replace(/[,\s'’]/g, '') : cell.replace(/[.\s'’]/g, '').replace(',', '.'));
  return INFINITE.test(cell) ? (cell.startsWith('-') ? -Infinity : Infinity) : undefined;
}

/** Parts a formatted value into its digits and the factor that its prefix stands for. */
export function unformatted(cell: string): [digits: string, factor: number] {
  const [, digits = cell, short, prefix] = FORMATTED.exec(cell) ?? [];
  return [digits, PREFIXES[short ?? prefix] ?? 1];
}

export function isNumber(cell: string): boolean {
  const [digits] = unformatted(cell);
  return SPELLINGS.point.test(digits) || SPELLINGS.comma.test(digits) || INFINITE.test(cell);
}

/** The mark that most of the cells which can be read in only one way have. */
export function decimalMarkOf(cells: string[]): DecimalMark | undefined {
  let lead = 0;
  for (const cell of cells) {
    if (!/[.,]/.test(cell)) continue;
    const [digits] = unformatted(cell);
    lead += Number(SPELLINGS.point.test(digits)) - Number(SPELLINGS.comma.test(digits));
  }
  return lead === 0 ? undefined : lead > 0 ? 'point' : 'comma';
}
