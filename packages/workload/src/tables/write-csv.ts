// DuckDB takes several times as long over the same table, so CSV is put together here, byte by byte.
import { createWriteStream } from 'node:fs';
import { finished, pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { DAY_MS } from '@cloudtick/kernel';
import type { Cells, Headings, RowWriter } from './write-table.ts';

const PIECE_BYTES = 1 << 19;
/** More than any number or date takes, with its comma and the bytes that writing by words overshoots. */
const CELL_BYTES = 40;
enum Byte {
  NEWLINE = 0x0a,
  QUOTE = 0x22,
  APOSTROPHE = 0x27,
  COMMA = 0x2c,
  POINT = 0x2e,
  ZERO = 0x30,
  COLON = 0x3a,
}
/** Of "YYYY-MM-DD ". */
const DATE_LENGTH = 11;
const NEEDS_QUOTES = marked('",\r\n');
const STARTS_FORMULA = marked('=+-@\t\r');
/** The numbers below 1000 as three digits each, the first in the lowest byte. */
const TRIPLES = new Int32Array(1000).map(
  (_, value) => 0x303030 + ((value / 100) | 0) + ((((value / 10) | 0) % 10) << 8) + ((value % 10) << 16),
);

export async function writeCsv(file: string, rows: number, headings: Headings, writeRow: RowWriter): Promise<void> {
  const target = createWriteStream(file);
  const packer = /\.gz$/i.test(file) ? createGzip() : undefined;
  const entrance = packer ?? target;
  const closed = packer ? pipeline(packer, target) : finished(target);
  const names = Object.keys(headings);
  const cells = new CsvCells(names.length);
  for (const name of names) cells.text(name);
  cells.endRow();
  const send = () => new Promise((resolve) => entrance.write(cells.takePiece(), resolve));
  let written = send();
  for (let row = 0; row < rows; written = send()) {
    // The next piece is made while the last goes to disk, in the memory of the one before.
    row = fillPiece(cells, row, rows, writeRow);
    await Promise.race([closed, written]);
  }
  entrance.end();
  await closed;
}

/** Returns the first row that is left for the next piece. */
function fillPiece(cells: CsvCells, first: number, rows: number, writeRow: RowWriter): number {
  let row = first;
  for (; row < rows && !cells.isFull; row++) {
    writeRow(cells, row);
    cells.endRow();
  }
  return row;
}

/** A run of cells, and where in the piece it was last written, for which key. */
interface Run {
  key: number;
  from: number;
  length: number;
}

class CsvCells implements Cells {
  private out: DataView;
  private spare: DataView;
  /** The length of `out`, which is slow to ask it for. */
  private size: number;
  private at = 0;
  private cellStart = 0;
  /** Whether the text being spelt needs quotes. */
  private isAwkward = 0;
  private runs: Run[] = [];
  /** Room for a row's cells but for their texts, which make their own. */
  private readonly rowBytes: number;
  private day = Number.NaN;
  private readonly dayText = new DataView(new ArrayBuffer(CELL_BYTES));

  constructor(columns: number) {
    this.rowBytes = (columns + 1) * CELL_BYTES;
    this.size = 2 * PIECE_BYTES + this.rowBytes;
    this.out = new DataView(new ArrayBuffer(this.size));
    this.spare = new DataView(new ArrayBuffer(this.size));
  }

  get isFull(): boolean {
    return this.at >= PIECE_BYTES;
  }

  /** The bytes stay as they are until the call after this. */
  takePiece(): Uint8Array {
    const piece = new Uint8Array(this.out.buffer, 0, this.at);
    [this.out, this.spare] = [this.spare, this.out];
    this.size = this.out.byteLength | 0;
    this.at = this.cellStart = 0;
    this.runs = [];
    return piece;
  }

  endRow(): void {
    this.out.setUint8(this.at - 1, Byte.NEWLINE);
  }

  /** Most figures are whole thousandths, which need no search for their shortest spelling. */
  number(value: number): void {
    const { out, at } = this;
    if ((value | 0) === value && value >= 0) this.endCell(writeWhole(out, at, value | 0));
    else if (value > 0 && value < 2e9 && Math.round(value * 1000) / 1000 === value) {
      const whole = value | 0;
      this.endCell(writeFraction(out, writeWhole(out, at, whole), (Math.round(value * 1000) - 1000 * whole) | 0));
    } else this.endCell(Number.isNaN(value) ? at : writeAscii(out, at, String(value)));
  }

  thousandths(count: number): void {
    const { out, at } = this;
    this.endCell(writeFraction(out, writeWhole(out, at, (count / 1000) | 0), count % 1000));
  }

  /** YYYY-MM-DD HH:MM:SS in UTC, with a fraction only where there is one. */
  time(unixMs: number): void {
    const { out, dayText } = this;
    if (Number.isNaN(unixMs)) {
      this.endCell(this.at);
      return;
    }
    const day = Math.floor(unixMs / DAY_MS);
    if (day !== this.day) writeAscii(dayText, 0, `${new Date(unixMs).toISOString().slice(0, DATE_LENGTH - 1)} `);
    this.day = day;
    const ms = (unixMs - day * DAY_MS) | 0;
    const seconds = (ms / 1000) | 0;
    const at = copy(out, this.at, dayText, 0, DATE_LENGTH);
    out.setInt32(at, (TRIPLES[(seconds / 3600) | 0] >> 8) | (Byte.COLON << 16), true);
    out.setInt32(at + 3, (TRIPLES[((seconds / 60) | 0) % 60] >> 8) | (Byte.COLON << 16), true);
    out.setInt32(at + 6, TRIPLES[seconds % 60] >> 8, true);
    this.endCell(writeFraction(out, at + 8, ms % 1000));
  }

  spell(piece: string): void {
    const { length } = piece;
    this.makeRoom(3 * length);
    const { out, at } = this;
    for (let index = 0; index < length; index++) {
      const code = piece.charCodeAt(index);
      if (code <= Byte.COMMA) this.isAwkward |= NEEDS_QUOTES[code];
      else if (code > 0x7f) {
        this.isAwkward |= Number(/[",\r\n]/.test(piece));
        this.at += Buffer.from(out.buffer).write(piece, at);
        return;
      }
      out.setUint8(at + index, code);
    }
    this.at = at + length;
  }

  spellWhole(whole: number): void {
    this.makeRoom(0);
    this.at = writeWhole(this.out, this.at, whole);
  }

  text(lastPiece: string): void {
    if (lastPiece.length > 0) this.spell(lastPiece);
    const { out, at, cellStart } = this;
    // An apostrophe keeps a spreadsheet from taking text for a formula.
    if (at > cellStart && STARTS_FORMULA[out.getUint8(cellStart)] === 1) this.prefix(Byte.APOSTROPHE, 0);
    if (this.isAwkward !== 0) this.quote();
    this.endCell(this.at);
  }

  repeatRun(number: number, key: number): boolean {
    const { runs } = this;
    while (runs.length <= number) runs.push({ key, from: 0, length: 0 });
    const run = runs[number];
    const { from, length } = run;
    run.from = this.at;
    if (length === 0 || run.key !== key) {
      run.key = key;
      return false;
    }
    this.makeRoom(length);
    // The run may have ended a row, and then its last comma is gone.
    this.endCell(copy(this.out, this.at, this.out, from, length) - 1);
    return true;
  }

  endRun(number: number): void {
    const run = this.runs[number];
    run.length = this.at - run.from;
  }

  private endCell(at: number): void {
    this.out.setUint8(at, Byte.COMMA);
    this.at = this.cellStart = at + 1;
  }

  private quote(): void {
    let quotes = 0;
    for (let at = this.cellStart; at < this.at; at++) if (this.out.getUint8(at) === Byte.QUOTE) quotes++;
    this.prefix(Byte.QUOTE, quotes);
    this.out.setUint8(this.at++, Byte.QUOTE);
    this.isAwkward = 0;
  }

  /** Puts a byte before the cell's text. Given how many quotes the text has, it doubles them. */
  private prefix(byte: number, quotes: number): void {
    this.makeRoom(quotes);
    const { out, cellStart } = this;
    let to = this.at + quotes;
    for (let from = this.at - 1; from >= cellStart; from--) {
      const moved = out.getUint8(from);
      out.setUint8(to--, moved);
      if (moved === Byte.QUOTE && quotes > 0) out.setUint8(to--, Byte.QUOTE);
    }
    out.setUint8(cellStart, byte);
    this.at += quotes + 1;
  }

  private makeRoom(bytes: number): void {
    const needed = this.at + bytes + this.rowBytes;
    if (needed > this.size) this.grow(2 * needed);
  }

  private grow(size: number): void {
    const larger = new Uint8Array(size);
    this.size = size;
    larger.set(new Uint8Array(this.out.buffer, 0, this.at));
    this.out = new DataView(larger.buffer);
  }
}

/** This and the other writers return where they stopped. They may spoil a few bytes beyond that. */
function writeAscii(out: DataView, at: number, text: string): number {
  for (let index = 0; index < text.length; index++) out.setUint8(at + index, text.charCodeAt(index));
  return at + text.length;
}

function copy(out: DataView, at: number, text: DataView, first: number, length: number): number {
  for (let done = 0; done < length; done += 4) out.setInt32(at + done, text.getInt32(first + done, true), true);
  return at + length;
}

function writeWhole(out: DataView, at: number, whole: number): number {
  if (whole >= 1000) {
    const end = writeWhole(out, at, (whole / 1000) | 0);
    out.setInt32(end, TRIPLES[whole % 1000], true);
    return end + 3;
  }
  const zeros = whole < 10 ? 2 : whole < 100 ? 1 : 0;
  out.setInt32(at, TRIPLES[whole] >> (8 * zeros), true);
  return at + 3 - zeros;
}

function writeFraction(out: DataView, at: number, thousandths: number): number {
  if (thousandths === 0) return at;
  const digits = TRIPLES[thousandths];
  out.setInt32(at, Byte.POINT | (digits << 8), true);
  return at + (digits >> 16 !== Byte.ZERO ? 4 : ((digits >> 8) & 0xff) !== Byte.ZERO ? 3 : 2);
}

function marked(characters: string): Uint8Array {
  const marks = new Uint8Array(256);
  for (const byte of Buffer.from(characters)) marks[byte] = 1;
  return marks;
}
