import { InputError, SECOND_MS, sliceRows } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import { formatDuration, LIMITS, type SeriesOptions } from '@cloudtick/scenario';
import { noRemarks, type Remarks } from '../remarks.ts';
import { rowsWhere } from '../rows.ts';
import { type Window, windowOf } from '../window.ts';
import { withoutCgroupTotals } from './cadvisor.ts';
import { checkOneOrSum, select, titlesOf } from './choice.ts';
import { GAP_STEPS, intervalsOf, ratesOf, type Steps, sumOnGrid, tidy, usualStepMs, zeroGaps } from './samples.ts';
import type { Labelled, Samples } from './series-format.ts';

/** Past this share of repeated times, the rows are not one series. */
const MOST_REPEATS = 0.45;
/** Unix times beyond this are not dates that anything has recorded. */
const LATEST_MS = 1e14;

export interface SeriesReading extends Remarks {
  series: Series;
  name: string;
  unit?: string;
  /** How many rows or points were read, and how many series they belong to. */
  rows: number;
  parts: number;
  /** Whether the values were made into rates per second, from running totals or by counting rows. */
  isRate: boolean;
  /** The time between the source's samples, before any averaging. */
  sampleMs: number;
  /** The samples as they were read: those of the series, but in file order, with repeated times and no gap filled. */
  asRead: Pick<Samples, 'timeMs' | 'value'>;
}

/** Makes one series of those that the options choose. It has at least two samples. */
export function assembleSeries(
  all: Labelled[],
  options: SeriesOptions,
  place: string,
  remarks = noRemarks(),
): SeriesReading {
  return usable(combine(select(all, options, place), options, place, remarks), place);
}

export function usable<Reading extends SeriesReading>(reading: Reading, place: string): Reading {
  if (reading.series.count >= (reading.isRate ? 1 : 2)) return reading;
  throw new InputError(place, 'needs at least two samples', reading.skipped.describe('Skipped'));
}

/** The same for series that are already chosen, however few samples they have. A `sharedWindow` outranks the options'. */
export function combine(
  all: Labelled[],
  options: SeriesOptions,
  place: string,
  remarks: Remarks,
  sharedWindow?: Window,
): SeriesReading {
  const chosen = options.sum ? withoutCgroupTotals(all, remarks) : all;
  checkOneOrSum(chosen, options, place);
  const { scale = 1 } = options;
  const [{ unit, requests, stepMs: fixedStepMs }] = chosen;
  const isCounter = requests === undefined && (options.counter ?? chosen.every((each) => isNamedCounter(each)));
  if (isCounter && !options.counter) remarks.notes.add('the metric ends in _total, so it is read as a running total');
  const rows = requests ?? chosen.reduce((sum, { count }) => sum + count, 0);
  const tidied = chosen.map((each) => tidy(each, remarks)).filter(({ count }) => count > 0);
  checkTimes(tidied, rows, remarks, place);

  const sampleMs = fixedStepMs ?? (usualStepMs(tidied) || options.step || SECOND_MS);
  const onRestart = () => remarks.mended.add('restart of a running total');
  const parts = tidied
    .map((each): Steps => {
      const stepMs = (tidied.length > 1 && each.count > 10 && usualStepMs([each])) || sampleMs;
      return isCounter
        ? ratesOf(each, stepMs, onRestart)
        : { ...each, stepMs, endMs: each.timeMs[each.count - 1] + stepMs };
    })
    .filter(({ count }) => count > 0);
  const name = chosen.length > 1 ? `sum of ${chosen.length} series` : titlesOf(chosen)[0];
  const about = {
    ...remarks,
    name,
    unit,
    rows,
    parts: chosen.length,
    sampleMs,
    isRate: isCounter || requests !== undefined,
  };
  if (parts.length === 0) {
    const none = new Float64Array(0);
    return {
      ...about,
      asRead: { timeMs: none, value: none },
      series: { count: 0, timeMs: none, value: none, stepMs: sampleMs, originMs: 0, endMs: 0 },
    };
  }

  const summed = parts.length > 1 ? sumOnGrid(parts, sampleMs, !isCounter, place) : parts[0];
  const window =
    sharedWindow ?? windowOf(options, { startMs: summed.timeMs[0], endMs: summed.endMs, originMs: 0 }, place);
  const cut = within(summed, window, place);
  remarks.skipped.add('outside the window', summed.count - cut.count);
  if (options.counter === undefined && !about.isRate && onlyRises(cut))
    remarks.notes.add('the values never fall but are read as they stand; --counter reads them as a running total');
  const filled = isCounter ? cut : fillGaps(cut, options, remarks);
  const isAsRecorded = (options.step ?? sampleMs) === sampleMs;
  const stepped = isAsRecorded ? filled : sumOnGrid([filled], options.step as number, false, place);
  const { count, timeMs, value, stepMs, endMs } = stepped;
  const originMs = timeMs[0];
  const asRead = !isAsRecorded ? stepped : chosen.length === 1 && !isCounter ? rowsWithin(chosen[0], window) : cut;
  return {
    ...about,
    asRead: { timeMs: asRead.timeMs, value: asRead.value.map((each) => each * scale) },
    series: {
      count,
      timeMs: timeMs.map((ms) => ms - originMs),
      value: value.map((each) => each * scale),
      stepMs,
      originMs,
      endMs: endMs - originMs,
    },
  };
}

/** Prometheus keeps the name of a raw counter, and drops it from anything computed. */
function isNamedCounter({ labels }: Labelled): boolean {
  return labels.__name__?.endsWith('_total') ?? false;
}

function onlyRises({ count, value }: Samples): boolean {
  return (
    count >= 100 &&
    value[count >> 1] > value[0] &&
    value[count - 1] > value[count >> 1] &&
    value.every((each, row) => row === 0 || each >= value[row - 1])
  );
}

function checkTimes(all: Samples[], rows: number, { skipped }: Remarks, place: string): void {
  const repeats = skipped.byReason['repeated time'] ?? 0;
  if (repeats > 5 && repeats > MOST_REPEATS * rows) {
    const mend =
      "If it holds several series, name the column that parts them: --label 'NAME=*' --sum. If a row is a request, use --count-rows.\n  If a spreadsheet has cut the times short, export them again.";
    throw new InputError(place, `${repeats} of its ${rows} rows repeat the time of another`, mend);
  }
  const firstMs = all.reduce((least, { timeMs }) => Math.min(least, timeMs[0]), Infinity);
  const lastMs = all.reduce((most, { timeMs, count }) => Math.max(most, timeMs[count - 1]), -Infinity);
  if (lastMs - firstMs > LIMITS.timeMs || lastMs > LATEST_MS || firstMs < -LATEST_MS)
    throw new InputError(
      place,
      'its times are past the limit of 100 years',
      'Are they all in one unit? See --time-unit.',
    );
}

function within(steps: Steps, { fromMs, toMs }: Window, place: string): Steps {
  const { timeMs } = steps;
  const [first, end] = [timeMs.findIndex((ms) => ms >= fromMs), timeMs.findLastIndex((ms) => ms < toMs) + 1];
  if (first < 0 || first >= end) throw new InputError(place, 'has no sample in the window');
  return { ...sliceRows(steps, first, end), endMs: Math.min(steps.endMs, toMs) };
}

function rowsWithin({ count, timeMs, value }: Samples, { fromMs, toMs }: Window): Samples {
  return rowsWhere(
    { count, timeMs, value },
    (row) => Number.isFinite(value[row]) && timeMs[row] >= fromMs && timeMs[row] < toMs,
  );
}

function fillGaps(steps: Steps, { gaps }: SeriesOptions, { mended, notes }: Remarks): Steps {
  const lengths = intervalsOf(steps).filter((ms) => ms > GAP_STEPS * steps.stepMs);
  mended.add(gaps === 'zero' ? 'gap counted as zero' : 'gap held at the last value', lengths.length);
  if (gaps === 'zero') return zeroGaps(steps);
  const longestMs = lengths.reduce((most, ms) => Math.max(most, ms), 0);
  if (!gaps && longestMs > 10 * steps.stepMs)
    notes.add(
      `the last value holds through gaps of up to ${formatDuration(longestMs)}; --gaps zero counts them as no demand`,
    );
  return steps;
}
