import type { Section, Zoom } from '@cloudtick/results/browser';
import { type Signal, useSignal } from '@preact/signals';
import { csvOf, save } from '../saving.ts';
import { Figure, WHOLE } from './figure.tsx';
import { IconButton } from './icon.tsx';

const ROWS_AT_FIRST = 25;
/** Columns further apart than this are hard to read across. */
const COLUMN_PX = 180;

/** Draws the sections of any Page. */
export function Sections({ sections, zoom }: { sections: Section[]; zoom?: Signal<Zoom> }) {
  const ownZoom = useSignal(WHOLE);
  return sections.map(({ title, facts = [], table, notes = [], charts = [] }, at) => (
    <section class="card" id={`section-${at}`} key={`${at} ${title}`}>
      <header>
        <h2>{title}</h2>
        {table && (
          <IconButton
            name="download"
            label="Save the table as CSV"
            onClick={() => save(`${title}.csv`, new Blob([csvOf([table.head, ...table.rows])]))}
          />
        )}
      </header>
      {facts.length > 0 && (
        <dl class="facts">
          {facts.map(([label, value]) => (
            <div key={label + value} class={value.length > 44 ? 'long' : undefined}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {table && <Table {...table} />}
      {notes.length > 0 && (
        <ul class="notes">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
      {charts.length > 0 && (
        <div class="figures">
          {charts.map((chart, place) => (
            <Figure key={`${place} ${chart.kind}`} chart={chart} zoom={zoom ?? ownZoom} />
          ))}
        </div>
      )}
    </section>
  ));
}

function Table({ head, rows, textColumns = 1 }: NonNullable<Section['table']>) {
  const shown = useSignal(ROWS_AT_FIRST);
  const align = (at: number) => (at < textColumns ? 'text' : undefined);
  return (
    <div class="table">
      <table style={{ maxWidth: `${(head.length + textColumns) * COLUMN_PX}px` }}>
        <thead>
          <tr>
            {head.map((cell, at) => (
              <th key={at} class={align(at)}>
                {cell}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown.value).map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, at) => (
                <td key={at} class={align(at)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown.value && (
        <button type="button" class="quiet" onClick={() => (shown.value *= 10)}>
          Show more of the {rows.length} rows
        </button>
      )}
    </div>
  );
}
