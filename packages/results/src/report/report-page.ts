// The script inside report.html.
import { type Drawing, drawChart, onZoom, setZoom } from '../charts/draw.ts';

const scheme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
const overTime: Drawing['drawn'][] = [];
for (const figure of document.querySelectorAll('figure')) {
  const chart = JSON.parse(figure.querySelector('script')?.textContent ?? '');
  const { drawn } = drawChart(figure.querySelector('.chart') as HTMLElement, chart, scheme);
  if ('endMs' in chart) overTime.push(drawn);
}
for (const drawn of overTime) {
  onZoom(drawn, (zoom) => {
    for (const other of overTime) if (other !== drawn) setZoom(other, zoom);
  });
}
