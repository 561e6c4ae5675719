import { type Chart, formatNumber, formatShare, type Page, type Section } from '@cloudtick/results';
import { formatDuration } from '@cloudtick/scenario';
import type { ForecastResult, ForecastSummary, Scored } from './forecast.ts';

/** Beyond this many, series share one table and only the first have sections of their own. */
const MOST_DETAILED = 8;
const MOST_POINTS = 3000;
const METRIC_HEADS = ['MAE', 'RMSE', 'MSE', 'R2', 'EVS', 'MAPE', 'Under P90', 'MAE / last-value'];

/** With several series, the first table is CloudyGUI's Table 3. Each series' own is a part of its Table 4. */
export function forecastPage(summary: ForecastSummary, chosen: Scored[]): Page {
  const { name, model, horizon, device, deviceAsked, results } = summary;
  const perSeries = results.length / chosen.length;
  const bySeries = chosen.map((_, series) => results.slice(series * perSeries, (series + 1) * perSeries));
  const sections: Section[] = chosen.slice(0, MOST_DETAILED).map((scored, series) => {
    const { subject, test } = scored;
    const own = bySeries[series];
    return {
      title: `${subject.name}: ${formatNumber(test.actual.length)} test steps of ${formatDuration(subject.history.stepMs)}`,
      table: { head: ['Model', ...METRIC_HEADS], rows: own.map((result) => [result.model, ...cellsOf(result, own)]) },
      notes: [...own.flatMap((result) => (result.note ? [`${result.model}: ${result.note}.`] : [])), ...subject.notes],
      charts: chartsOf(scored),
      detail: chosen.length > MOST_DETAILED,
    };
  });
  if (chosen.length > 1) {
    const rows = bySeries.map((own) => [own[0].series, ...cellsOf(own[0], own)]);
    sections.unshift({ title: `${model} on each series`, table: { head: ['Series', ...METRIC_HEADS], rows } });
  }
  const where = deviceAsked === 'auto' ? `${device}, which auto chose` : device;
  return {
    title: name,
    subtitle: `${model}, ${horizon} ${horizon === 1 ? 'step' : 'steps'} ahead, on ${where}`,
    sections,
  };
}

function cellsOf({ mae, rmse, mse, r2, evs, mape, coverage }: ForecastResult, all: ForecastResult[]): string[] {
  const naive = all.find(({ model }) => model === 'last-value') as ForecastResult;
  const fixed = (value: number | null) =>
    value !== null && Math.abs(value) < 100 ? value.toFixed(3) : formatNumber(value);
  const size = (value: number | null) =>
    value !== null && value >= 1e9 ? value.toExponential(2) : formatNumber(value);
  return [
    ...[mae, rmse, mse].map(size),
    fixed(r2),
    fixed(evs),
    formatShare(mape && mape / 100),
    formatShare(coverage),
    fixed(mae / naive.mae),
  ];
}

function chartsOf({ subject: { history, unit }, test }: Scored): Chart[] {
  const stride = Math.ceil(test.actual.length / MOST_POINTS);
  const thinned = (values: Float64Array) =>
    Array.from(
      values.filter((_, row) => row % stride === 0),
      (value) => Number(value.toPrecision(6)),
    );
  const [actual, median] = [test.actual, test.median].map(thinned);
  const stepMs = stride * history.stepMs;
  const sampled = stride > 1 ? ` (one step in ${stride})` : '';
  return [
    {
      kind: 'time',
      title: `Actual and predicted${sampled}`,
      unit,
      originMs: history.originMs + test.firstRow * history.stepMs,
      endMs: actual.length * stepMs,
      lines: [
        { name: '10% to 90%', role: 'forecast', stepMs, values: thinned(test.upper), from: thinned(test.lower) },
        { name: 'Actual', role: 'demand', stepMs, values: actual },
        { name: 'Predicted', role: 'forecast', stepMs, values: median },
      ],
    },
    {
      kind: 'points',
      title: `Predicted against actual${sampled}`,
      xUnit: `actual ${unit}`,
      unit: `predicted ${unit}`,
      diagonal: 'Perfect',
      series: [{ name: 'Test steps', points: actual.map((x, row) => ({ x, y: median[row] })) }],
    },
  ];
}
