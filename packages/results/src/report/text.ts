import type { Page, Section } from '../page.ts';

/** The page for a terminal, without its charts and details. */
export function renderText({ title, subtitle, sections }: Page): string {
  const blocks = sections
    .filter(({ detail }) => !detail)
    .map(sectionLines)
    .filter((lines) => lines.length > 1);
  const lines = [[subtitle ? `${title}: ${subtitle}` : title], ...blocks].flatMap((block) => [...block, '']);
  // Names come from users' files, and control characters in them could drive the terminal.
  return lines.map((line) => line.replace(/\p{Cc}/gu, ' ')).join('\n');
}

function sectionLines({ title, facts = [], table, notes = [] }: Section): string[] {
  const tableLines = table ? aligned([table.head, ...table.rows], table.textColumns ?? 1) : [];
  return [
    title,
    ...[...aligned(facts, 2), ...tableLines, ...notes.map((note) => `- ${note}`)].map((line) => `  ${line}`),
  ];
}

function aligned(rows: string[][], textColumns: number): string[] {
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((widest, cells) => Math.max(widest, cells[at].length), 0));
  const padded = (cell: string, at: number) => (at < textColumns ? cell.padEnd(widths[at]) : cell.padStart(widths[at]));
  return rows.map((cells) => cells.map(padded).join('  ').trimEnd());
}
