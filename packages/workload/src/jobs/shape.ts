import type { Table } from '../tables/table.ts';

/** Whether most of the table's first rows have a cell for each pattern, and match them. */
export function hasShape({ layout: { sample } }: Table, patterns: RegExp[]): boolean {
  const fits = (cells: string[]) =>
    patterns.every((pattern, column) => column < cells.length && pattern.test(cells[column]));
  const isNoWider = (cells: string[]) => cells.slice(patterns.length).every((cell) => cell === '');
  return 2 * sample.filter((cells) => fits(cells) && isNoWider(cells)).length > sample.length;
}

export const ANY = /^/;
/** Or an empty cell. */
export const FIGURE = /^(-?[\d.,]+(e[+-]?\d+)?)?$/i;

/** For a format that has no header of its own: the column of that name if all `names` are there, or else its place. */
export function positionsOf<Name extends string>(
  table: Table,
  names: readonly Name[],
  format: string,
): Record<Name, number> {
  if (table.names.length < names.length)
    throw table.headerError(`has ${table.names.length} columns, but ${format} has ${names.length}`);
  for (const column of names.keys()) table.checkHeading(column);
  const isNamed = table.has(...names);
  return Object.fromEntries(names.map((name, at) => [name, isNamed ? table.names.indexOf(name) : at])) as Record<
    Name,
    number
  >;
}
