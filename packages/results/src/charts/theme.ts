import { formatNumber } from '../format.ts';
import type { Limit, Role } from './chart.ts';

/** The colours are Okabe and Ito's, which colour-blind readers can tell apart, and lighter on a dark page. */
export const THEMES = {
  light: {
    palette: ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#7a8494', '#b8a800'],
    ramp: ['#eef5fb', '#8fc1e3', '#0b5c94'],
    paper: '#ffffff',
    ink: '#171c26',
    faint: '#5b6575',
    rule: '#e6e9ef',
  },
  dark: {
    palette: ['#4aa8e8', '#f0b232', '#2cc39a', '#dd94bd', '#a5d8f7', '#f57f3d', '#98a2b3', '#e0d54a'],
    ramp: ['#1b2533', '#24628f', '#8fd0fa'],
    paper: '#161b24',
    ink: '#e9edf4',
    faint: '#9aa5b6',
    rule: '#29303d',
  },
};

export const FONT_FAMILY = 'Inter, system-ui, sans-serif';

/** A chart narrower than this has room for fewer ticks, and for no names inside bars. */
export const NARROW_PX = 560;

export type Scheme = keyof typeof THEMES;
export type Theme = (typeof THEMES)[Scheme];

const ROLE_PLACES: Record<Role, number> = { demand: 0, forecast: 1, capacity: 2, trouble: 5 };

export function colourOf({ palette }: Theme, which: Role | number): string {
  return palette[typeof which === 'number' ? which % palette.length : ROLE_PLACES[which]];
}

export function tickLabel(value: number): string {
  return Math.abs(value) >= 10_000
    ? value.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 4 })
    : formatNumber(value);
}

export function valueAxis({ faint, rule }: Theme, name: string | undefined) {
  return {
    type: 'value' as const,
    name,
    nameLocation: 'middle' as const,
    nameGap: 28,
    nameTextStyle: { color: faint },
    splitNumber: 4,
    axisLine: { show: false, onZero: false, lineStyle: { color: rule } },
    axisTick: { show: false },
    axisLabel: { color: faint, hideOverlap: true, formatter: tickLabel },
    splitLine: { lineStyle: { color: rule } },
  };
}

export function categoryAxis(theme: Theme, data: string[], name?: string) {
  return {
    ...valueAxis(theme, name),
    type: 'category' as const,
    data,
    axisLine: { onZero: false, lineStyle: { color: theme.rule } },
    axisLabel: { color: theme.faint, hideOverlap: true, width: 150, overflow: 'truncate' as const },
    splitLine: { show: false },
  };
}

/** A series that draws limits across a chart, and has the axis reach them. */
export function limitSeries({ faint, paper }: Theme, limits: Limit[], axis: 'xAxis' | 'yAxis') {
  if (limits.length === 0) return [];
  return [
    {
      type: 'scatter' as const,
      silent: true,
      symbolSize: 0,
      tooltip: { show: false },
      data: limits.map(({ value }) => (axis === 'xAxis' ? [value, null] : [null, value])),
      markLine: {
        symbol: 'none',
        precision: 6,
        lineStyle: { color: faint, type: 'dashed' },
        label: { color: faint, textBorderColor: paper, textBorderWidth: 3, position: 'insideEndTop', formatter: '{b}' },
        data: limits.map(({ name, value }) => ({ name, [axis]: value })),
      },
    },
  ];
}
