// DuckDB takes several times as long over the same table, so CSV is put together here, byte by byte.
import { createWriteStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip, type ZlibOptions } from 'node:zlib';
import { DAY_MS } from '@cloudtick/kernel';
import type { Cell, Source } from './write-table.ts';

const PIECE_BYTES = 1 << 20;
/** More than any number or date takes, with its comma and the bytes that copying by words overshoots. */
const CELL_BYTES = 40;
const [COMMA, POINT, ZERO, COLON, QUOTE, NEWLINE] = Buffer.from(',.0:"\n');
const DATE_LENGTH = 'YYYY-MM-DD '.length;

export function writeCsv(file: string, rows: number, sources: Source[]): Promise<void> {
  // With room for a few pieces, the next is made while the last goes to disk.
  const room = { highWaterMark: 4 * PIECE_BYTES };
  const packing = /\.gz$/i.test(file) ? createGzip(room as ZlibOptions) : new PassThrough(room);
  return pipeline(pieces(rows, sources), packing, createWriteStream(file, room));
}

/** Labels as cells, one after another: number n runs from `ends[n]` to `ends[n + 1]`. */
interface Spelt {
  text: DataView;
  ends: Int32Array;
  longest: number;
}

interface Column extends Pick<Source, 'kind' | 'cell' | 'suffix'>, Spelt {
  /** For dates, the day that `text` spells. */
  day: number;
}

/** Neighbouring columns with the same `per`, and where in the piece they were last written, for which value of it. */
interface Span {
  per: Cell | undefined;
  columns: Column[];
  key: number;
  from: number;
  length: number;
}

function spell(labels: readonly string[]): Spelt {
  const cells = labels.map(asCell);
  const joined = cells.join('');
  const text = Buffer.from(joined + ' '.repeat(CELL_BYTES));
  const isAscii = text.length === joined.length + CELL_BYTES;
  const ends = new Int32Array(cells.length + 1);
  let longest = 0;
  for (let code = 0; code < cells.length; code++) {
    const length = isAscii ? cells[code].length : Buffer.byteLength(cells[code]);
    ends[code + 1] = ends[code] + length;
    longest = Math.max(longest, length);
  }
  return { text: viewOf(text), ends, longest };
}

function spansOf(sources: Source[]): Span[] {
  const spelt = new Map<readonly string[], Spelt>();
  const spans: Span[] = [];
  for (const { kind, cell, suffix, per, labels } of sources) {
    const { text, ends, longest } = spelt.get(labels) ?? spell(labels);
    spelt.set(labels, { text, ends, longest });
    if (spans.length === 0 || spans[spans.length - 1].per !== per) {
      spans.push({ per, columns: [], key: 0, from: 0, length: 0 });
    }
    const room = longest + (suffix?.text.length ?? 0);
    spans[spans.length - 1].columns.push({ kind, cell, suffix, text, ends, longest: room, day: Number.NaN });
  }
  return spans;
}

function* pieces(rows: number, sources: Source[]): Generator<Buffer | string> {
  yield `${sources.map(({ heading }) => asCell(heading))}\n`;
  const spans = spansOf(sources);
  const rowBytes = spans.flatMap(({ columns }) => columns).reduce((sum, { longest }) => sum + longest + CELL_BYTES, 0);
  for (let row = 0; row < rows; ) {
    const bytes = Buffer.allocUnsafe(PIECE_BYTES + rowBytes);
    const out = viewOf(bytes);
    let at = 0;
    for (const span of spans) span.length = 0;
    while (row < rows && at < PIECE_BYTES) at = writeRow(out, at, spans, row++);
    yield bytes.subarray(0, at);
  }
}

/** This and the other writers return where they stopped. */
function writeRow(out: DataView, from: number, spans: Span[], row: number): number {
  let at = from;
  for (const span of spans) {
    const key = span.per ? span.per(row) : row;
    const start = at;
    if (key === span.key && span.length > 0) at = copy(out, at, out, span.from, span.length);
    else for (const column of span.columns) at = writeCell(out, at, column, row);
    out.setUint8(at - 1, COMMA);
    span.key = key;
    span.from = start;
    span.length = at - start;
  }
  out.setUint8(at - 1, NEWLINE);
  return at;
}

function writeCell(out: DataView, from: number, column: Column, row: number): number {
  const value = column.cell(row);
  let at = from;
  if (column.kind === 'label') at = value < 0 ? at : writeLabel(out, at, column, value | 0, row);
  else if (column.kind === 'unixMs') at = Number.isNaN(value) ? at : writeDate(out, at, column, value);
  else if (!Number.isNaN(value)) at = writeNumber(out, at, value);
  out.setUint8(at, COMMA);
  return at + 1;
}

function writeLabel(out: DataView, from: number, { text, ends, suffix }: Column, code: number, row: number): number {
  const at = copy(out, from, text, ends[code], ends[code + 1] - ends[code]);
  if (!suffix) return at;
  const isQuoted = at > from && out.getUint8(from) === QUOTE;
  const end = writeNumber(out, writeAscii(out, isQuoted ? at - 1 : at, suffix.text), suffix.number(row));
  out.setUint8(end, QUOTE);
  return isQuoted ? end + 1 : end;
}

function writeAscii(out: DataView, from: number, text: string): number {
  for (let index = 0; index < text.length; index++) out.setUint8(from + index, text.charCodeAt(index));
  return from + text.length;
}

function copy(out: DataView, at: number, text: DataView, first: number, length: number): number {
  for (let done = 0; done < length; done += 4) out.setInt32(at + done, text.getInt32(first + done, true), true);
  return at + length;
}

/** Most figures are whole thousandths, which need no search for their shortest spelling. */
function writeNumber(out: DataView, from: number, value: number): number {
  const whole = value | 0;
  if (whole === value && whole >= 0) return writeDigits(out, from, whole, 1);
  const thousandths = Math.round(value * 1000);
  if (value > 0 && value < 2e9 && thousandths / 1000 === value) {
    return writeFraction(out, writeDigits(out, from, whole, 1), (thousandths - 1000 * whole) | 0);
  }
  return writeAscii(out, from, String(value));
}

function writeDigits(out: DataView, from: number, whole: number, least: number): number {
  let end = from + 1;
  for (let rest = whole; rest >= 10; rest = (rest / 10) | 0) end++;
  end = Math.max(end, from + least);
  for (let at = end - 1, rest = whole; at >= from; at--, rest = (rest / 10) | 0) out.setUint8(at, ZERO + (rest % 10));
  return end;
}

function writeFraction(out: DataView, from: number, thousandths: number): number {
  out.setUint8(from, POINT);
  let at = writeDigits(out, from + 1, thousandths, 3);
  while (out.getUint8(at - 1) === ZERO) at--;
  return at;
}

/** YYYY-MM-DD HH:MM:SS in UTC, with a fraction only where there is one. */
function writeDate(out: DataView, from: number, column: Column, unixMs: number): number {
  const day = Math.floor(unixMs / DAY_MS);
  if (day !== column.day) {
    writeAscii(column.text, 0, `${new Date(unixMs).toISOString().slice(0, DATE_LENGTH - 1)} `);
    column.day = day;
  }
  const ms = (unixMs - day * DAY_MS) | 0;
  const seconds = (ms / 1000) | 0;
  const at = copy(out, from, column.text, 0, DATE_LENGTH);
  out.setUint16(at, twoDigits((seconds / 3600) | 0));
  out.setUint8(at + 2, COLON);
  out.setUint16(at + 3, twoDigits(((seconds / 60) | 0) % 60));
  out.setUint8(at + 5, COLON);
  out.setUint16(at + 6, twoDigits(seconds % 60));
  return ms % 1000 === 0 ? at + 8 : writeFraction(out, at + 8, ms % 1000);
}

function twoDigits(value: number): number {
  return ((ZERO + ((value / 10) | 0)) << 8) | (ZERO + (value % 10));
}

function viewOf({ buffer, byteOffset, length }: Buffer): DataView {
  return new DataView(buffer, byteOffset, length);
}

/** An apostrophe keeps a spreadsheet from taking text for a formula. */
function asCell(text: string): string {
  const inert = '=+-@\t\r'.includes(text[0]) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
