import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '@cloudtick/kernel';

/** A series that starts before this has a clock of its own, which would read as dates in the 1970s. */
export const FIRST_DATE_MS = Date.UTC(1980);

const NO_VALUE = 'n/a';

/** Three significant digits at least, with commas between thousands, whatever the locale. */
export function formatNumber(value: number | null): string {
  if (value === null || !Number.isFinite(value)) return NO_VALUE;
  if (Math.abs(value) < 1000) return String(Number(value.toPrecision(Math.abs(value) < 100 ? 3 : 4)));
  return withCommas(Math.round(value).toString());
}

export function formatMoney(amount: number | null): string {
  return amount === null ? NO_VALUE : amount < 1 ? formatNumber(amount) : withCommas(amount.toFixed(2));
}

export function formatShare(share: number | null): string {
  return share === null ? NO_VALUE : `${formatNumber(100 * share)}%`;
}

/** A unit of demand, as an axis names it. */
export function loadUnit(unit: string): string {
  return unit === 'rps' ? 'requests/s' : unit;
}

export function formatSeconds(seconds: number | null): string {
  if (seconds === null) return NO_VALUE;
  const ms = seconds * SECOND_MS;
  if (ms >= 2 * DAY_MS) return `${formatNumber(ms / DAY_MS)} days`;
  if (ms >= 2 * HOUR_MS) return `${formatNumber(ms / HOUR_MS)} h`;
  if (ms >= 2 * MINUTE_MS) return `${formatNumber(ms / MINUTE_MS)} min`;
  return ms > 0 && ms < SECOND_MS ? `${formatNumber(ms)} ms` : `${formatNumber(seconds)} s`;
}

function withCommas(digits: string): string {
  return digits.replace(/\B(?=(\d{3})+(?!\d))/g, ',');
}
