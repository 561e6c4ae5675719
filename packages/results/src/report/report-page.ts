// The script inside report.html.
import { drawChart } from '../charts/draw.ts';

const scheme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
for (const figure of document.querySelectorAll('figure')) {
  const chart = JSON.parse(figure.querySelector('script')?.textContent ?? '');
  drawChart(figure.querySelector('.chart') as HTMLElement, chart, scheme);
}
