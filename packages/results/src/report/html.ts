import { readFile } from 'node:fs/promises';
import type { Chart } from '../charts/chart.ts';
import { chartSize } from '../charts/option.ts';
import type { Page, Section } from '../page.ts';

/** One self-contained file. The build puts its script and styles beside this module. */
export async function renderHtml({ title, subtitle = '', sections }: Page): Promise<string> {
  const asset = (name: string) => readFile(new URL(name, import.meta.url), 'utf8');
  const [script, styles] = await Promise.all([asset('report-page.js'), asset('report.css')]);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escaped(title)} - Cloudtick</title>
<style>${styles}</style>
<header><h1>${escaped(title)}</h1><p>${escaped(subtitle)}</p></header>
<main>
${sections.map(sectionHtml).join('\n')}
</main>
<script>${script}</script>
</html>
`;
}

function sectionHtml({ title, facts = [], table, notes = [], charts = [] }: Section): string {
  const pairs = facts.map(([label, value]) => `<div><dt>${escaped(label)}</dt><dd>${escaped(value)}</dd></div>`);
  return [
    `<section><h2>${escaped(title)}</h2>`,
    pairs.length > 0 ? `<dl>${pairs.join('')}</dl>` : '',
    table ? tableHtml(table) : '',
    notes.length > 0 ? `<ul>${notes.map((note) => `<li>${escaped(note)}</li>`).join('')}</ul>` : '',
    charts.length > 0 ? `<div class="figures">${charts.map(chartHtml).join('')}</div>` : '',
    '</section>',
  ].join('');
}

function tableHtml({ head, rows, textColumns = 1 }: NonNullable<Section['table']>): string {
  const row = (tag: string, cells: string[]) =>
    `<tr>${cells.map((cell, at) => `<${tag}${at < textColumns ? ' class="text"' : ''}>${escaped(cell)}</${tag}>`).join('')}</tr>`;
  return `<table>${row('th', head)}${rows.map((cells) => row('td', cells)).join('')}</table>`;
}

function chartHtml(chart: Chart): string {
  const data = JSON.stringify(chart).replaceAll('<', '\\u003c');
  return `<figure${chartSize(chart).isWide ? ' class="wide"' : ''}><figcaption>${escaped(chart.title)}</figcaption><div class="chart"></div><script type="application/json">${data}</script></figure>`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
