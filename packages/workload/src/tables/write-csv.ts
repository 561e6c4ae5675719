// DuckDB takes several times as long over the same table, so CSV is put together here, byte by byte.
import { createWriteStream } from 'node:fs';
import { PassThrough } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { DAY_MS } from '@cloudtick/kernel';
import type { Source } from './write-table.ts';

const PIECE_BYTES = 1 << 20;
/** More than any number or date takes, with its comma and the bytes that copying by words overshoots. */
const CELL_BYTES = 40;
const [COMMA, POINT, ZERO, COLON, QUOTE, NEWLINE] = Buffer.from(',.0:"\n');
const DATE_LENGTH = 'YYYY-MM-DD '.length;

export function writeCsv(file: string, rows: number, sources: Source[]): Promise<void> {
  const packing = /\.gz$/i.test(file) ? createGzip() : new PassThrough();
  return pipeline(pieces(rows, sources.map(columnOf)), packing, createWriteStream(file));
}

interface Column extends Source {
  /** The labels as cells, one after another: number n runs from `ends[n]` to `ends[n + 1]`. */
  text: DataView;
  ends: Int32Array;
  longest: number;
  /** For dates, the day that `text` spells. */
  day: number;
}

function columnOf(source: Source): Column {
  const cells = source.labels.map(asCell);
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
  const { heading, kind, cell, labels, suffix } = source;
  return { heading, kind, cell, labels, suffix, text: viewOf(text), ends, longest, day: Number.NaN };
}

function* pieces(rows: number, columns: Column[]): Generator<Buffer | string> {
  yield `${columns.map(({ heading }) => asCell(heading))}\n`;
  const rowBytes = columns.reduce((sum, { longest }) => sum + longest + CELL_BYTES, 0);
  for (let row = 0; row < rows; ) {
    const bytes = Buffer.allocUnsafe(PIECE_BYTES + rowBytes);
    const out = viewOf(bytes);
    let at = 0;
    while (row < rows && at < PIECE_BYTES) at = writeRow(out, at, columns, row++);
    yield bytes.subarray(0, at);
  }
}

/** This and the other writers return where they stopped. */
function writeRow(out: DataView, from: number, columns: Column[], row: number): number {
  let at = from;
  for (let index = 0; index < columns.length; index++) {
    const column = columns[index];
    const value = column.cell(row);
    if (column.kind === 'label') at = value < 0 ? at : writeLabel(out, at, column, value | 0, row);
    else if (!Number.isNaN(value))
      at = column.kind === 'unixMs' ? writeDate(out, at, column, value) : writeNumber(out, at, value);
    out.setUint8(at++, COMMA);
  }
  out.setUint8(at - 1, NEWLINE);
  return at;
}

function writeLabel(out: DataView, from: number, { text, ends, suffix }: Column, code: number, row: number): number {
  const at = copy(out, from, text, ends[code], ends[code + 1] - ends[code]);
  if (!suffix) return at;
  const isQuoted = at > from && out.getUint8(from) === QUOTE;
  const end = writeNumber(out, isQuoted ? at - 1 : at, suffix(row));
  out.setUint8(end, QUOTE);
  return isQuoted ? end + 1 : end;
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
  const text = String(value);
  for (let index = 0; index < text.length; index++) out.setUint8(from + index, text.charCodeAt(index));
  return from + text.length;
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
    const date = `${new Date(unixMs).toISOString().slice(0, DATE_LENGTH - 1)} `;
    for (let index = 0; index < DATE_LENGTH; index++) column.text.setUint8(index, date.charCodeAt(index));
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
