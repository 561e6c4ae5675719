import { InputError } from '@cloudtick/kernel';
import { LIMITS } from '@cloudtick/scenario';
import type { DataFile } from '../data-file.ts';
import { isMissing, isNumber } from './numbers.ts';
import { isDate } from './times.ts';

/** Among equally common ones the earlier wins, since a comma may be a decimal mark. */
const DELIMITERS = [';', '\t', '|', ','];
export const SAMPLE_ROWS = 100;

/** Where the table is in its file. */
export interface Layout {
  syntax: 'delimited' | 'parquet' | 'json';
  delimiter: string;
  isQuoted: boolean;
  /** The lines above the first row, with the header. */
  linesAbove: number;
  /** As written; all empty without a header. */
  headings: string[];
  /** The first rows, trimmed. */
  sample: string[][];
}

/**
 * Finds the header below any titles. The table library's own sniffer is not asked, because it passes over rows
 * that do not fit its guess, and those must be reported.
 */
export function findLayout({ path, head }: DataFile): Layout {
  const lines = head
    .split(/\r\n|\r|\n/, 2 * SAMPLE_ROWS)
    .map((text, index) => ({ text, number: index + 1 }))
    .filter(({ text }) => /[^\s,;|"]/.test(text))
    .slice(0, SAMPLE_ROWS);
  const delimiter = delimiterOf(lines.map(({ text }) => text));
  // Programs that separate with bars, as Slurm does, leave quotes in the text as they are.
  const isQuoted = delimiter !== '|' || lines.some(({ text }) => text.startsWith('"'));
  const rows = lines.map(({ text }) => cellsOf(text, delimiter, isQuoted));
  if (rows.some((cells) => cells.length > LIMITS.columns))
    throw new InputError(path, `is past the limit of ${LIMITS.columns} columns`);
  const { header, firstRow } = findHeader(rows);
  const sample = rows.slice(header < 0 ? firstRow : header + 1).filter(([cell]) => !isComment(cell));
  return {
    syntax: 'delimited',
    delimiter,
    isQuoted,
    linesAbove: header < 0 ? (lines[firstRow]?.number ?? 1) - 1 : lines[header].number,
    headings: header < 0 ? (sample[0] ?? ['']).map(() => '') : rows[header],
    sample,
  };
}

export function isComment(firstCell: string): boolean {
  return /^(#(\s|#|$)|```)/.test(firstCell);
}

function delimiterOf(lines: string[]): string {
  const bare = lines.filter((line) => !isComment(line)).map((line) => line.replace(/"[^"]*"/g, ''));
  const isOneColumn =
    /[a-z]/i.test(bare[0]) && !bare[0]?.includes(',') && bare.slice(1).every((line) => /^-?\d+(,\d+)?$/.test(line));
  const counts = DELIMITERS.map((delimiter) => bare.filter((line) => line.includes(delimiter)).length);
  return isOneColumn ? DELIMITERS[0] : DELIMITERS[counts.indexOf(Math.max(...counts))];
}

function cellsOf(line: string, delimiter: string, isQuoted: boolean): string[] {
  if (!isQuoted || !line.includes('"')) return line.split(delimiter).map((cell) => cell.trim());
  const cell = new RegExp(`(?: ?"((?:[^"]|"")*)" *|([^${delimiter}]*))[${delimiter}]`, 'gy');
  return Array.from((line + delimiter).matchAll(cell), ([, inner, bare]) =>
    (inner?.replaceAll('""', '"') ?? bare).trim(),
  );
}

export function isValue(cell: string): boolean {
  return /^\d+$/.test(cell) || isNumber(cell) || isDate(cell);
}

/** The rows start at the first line that has values wherever later lines do; the header is the best line above. */
function findHeader(rows: string[][]): { header: number; firstRow: number } {
  const plain = rows.filter(([cell]) => !isComment(cell));
  const later = plain.slice(plain.length >> 1).slice(-9);
  const width = later.map((cells) => cells.length).sort((a, b) => a - b)[later.length >> 1] ?? 0;
  const holdsValues = Array.from({ length: width }, (_, column) => {
    const cells = later.map((row) => row[column] ?? '').filter((cell) => !isMissing(cell));
    return cells.length > 0 && 2 * cells.filter(isValue).length >= cells.length;
  });
  const isRow = (cells: string[]) =>
    cells.some((cell, column) => holdsValues[column] && isValue(cell)) &&
    cells.every((cell, column) => !holdsValues[column] || isMissing(cell) || isValue(cell)) &&
    !isComment(cells[0]);
  // A title may be a date or a number. What gives it away is that the first line of names follows it.
  const isNewHeader = (at: number) =>
    rows[at]?.length >= Math.max(2, width) &&
    rows[at].every((cell) => !isValue(cell) && !isComment(cell)) &&
    rows[at].filter((cell) => !isMissing(cell)).length >= 2 &&
    rows.slice(0, at).every((cells) => cells.filter((cell) => cell && !isValue(cell)).length < 2);
  const firstRow = rows.findIndex((cells, at) => isRow(cells) && !isNewHeader(at + 1));
  const above = firstRow < 0 ? rows : rows.slice(0, firstRow);
  const scores = above.map((cells) => {
    const names = new Set(cells.filter((cell) => cell !== '' && !isValue(cell)));
    return Math.min(names.size, width) - (isComment(cells[0]) ? 0.5 : 0) - (cells.length < width ? 1 : 0);
  });
  const best = Math.max(...scores);
  const header = firstRow < 0 ? scores.indexOf(best) : scores.lastIndexOf(best);
  return { header: best > 0 ? header : -1, firstRow: Math.max(0, firstRow) };
}
