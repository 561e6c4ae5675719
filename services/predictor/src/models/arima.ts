import { DAY_MS, WEEK_MS } from '@cloudtick/kernel';
import * as z from 'zod';
import { phaseOf } from '../features/calendar.ts';
import { centerAndUnit, lagFeatures } from '../features/lags.ts';
import { defineLearner, type History } from '../forecaster.ts';
import { type Arma, bestArma, filter, isStationary } from '../linear/arma.ts';
import { type LinearModel, leastSquares, residualsOf } from '../linear/regression.ts';
import { linearHead } from '../onnx/heads.ts';
import { trainDirect } from './direct.ts';
import { rowsParam } from './relative-model.ts';

/** The filter starts from rest this many values back, by when a stable model has all but forgotten its start. */
const WINDOW = 128;

export const arima = defineLearner({
  name: 'arima',
  description: 'Regression on daily and weekly waves, with ARIMA errors whose order is chosen by AIC.',
  params: z.strictObject({
    harmonics: z.int().min(0).max(20).default(4).describe('Sine waves for the day, and as many for the week.'),
    rows: rowsParam,
  }),
  async train({ harmonics, rows }, training) {
    const { values: all, stepMs, originMs } = training.histories[0];
    const first = Math.max(0, all.length - rows);
    const { center, unit } = centerAndUnit(all.subarray(first));
    const values = all.subarray(first).map((value) => (value - center) / unit);
    const history = { values, stepMs, originMs: originMs + first * stepMs };
    const wavesMs = wavesFor(history, harmonics);
    const onLevels = fitCalendar(history, wavesMs, false);
    const differenced = !isStationary(onLevels.residuals);
    const { calendar, residuals } = differenced ? fitCalendar(history, wavesMs, true) : onLevels;
    const arma = bestArma(residuals);
    const responses = responsesOf(arma, differenced, training.steps[training.steps.length - 1]);
    const features = { kind: 'lags' as const, lags: WINDOW, wavesMs, center, unit };
    const width = lagFeatures(features).names.length;
    const trained = await trainDirect(training, {
      model: 'arima',
      features,
      outputs: ['median'],
      borrows: false,
      fit(ahead) {
        const shares = responses.map((response) => response[ahead - 1]);
        return linearHead(
          asLinear(
            calendar,
            shares,
            ahead,
            wavesMs.map((periodMs) => stepMs / periodMs),
          ),
          width,
        );
      },
    });
    return {
      ...trained,
      note: `ARIMA(${arma.ar.length},${Number(differenced)},${arma.ma.length}) with ${wavesMs.length} waves`,
    };
  },
});

/** The harmonics of each cycle that has been seen twice, as far as the step resolves them. */
function wavesFor({ values, stepMs }: History, harmonics: number): number[] {
  const waves = [DAY_MS, WEEK_MS]
    .filter((cycleMs) => values.length * stepMs >= 2 * cycleMs)
    .flatMap((cycleMs) => Array.from({ length: harmonics }, (_, harmonic) => cycleMs / (harmonic + 1)));
  return [...new Set(waves)].filter((periodMs) => periodMs > 2 * stepMs);
}

/** Regresses the series on the waves, or its changes on theirs. */
function fitCalendar({ values, stepMs, originMs }: History, wavesMs: number[], differenced: boolean) {
  const width = 2 * wavesMs.length;
  const wave = (row: number, column: number) =>
    (column % 2 === 0 ? Math.sin : Math.cos)(2 * Math.PI * phaseOf(originMs + row * stepMs, wavesMs[column >> 1]));
  const targets = differenced ? values.subarray(1).map((value, row) => value - values[row]) : values;
  const inputs = new Float32Array(targets.length * width).map((_, at) => {
    const row = Math.floor(at / width);
    return differenced ? wave(row + 1, at % width) - wave(row, at % width) : wave(row, at % width);
  });
  const calendar = leastSquares({ inputs, width, targets });
  // On changes, the intercept would be a trend that never ends.
  if (differenced) calendar.intercept = 0;
  return { calendar, residuals: residualsOf(calendar, { inputs, width, targets }) };
}

/** The forecast is linear in the window. Entry `lag` is what a lone 1, that many steps back, adds to each step ahead. */
function responsesOf(arma: Arma, differenced: boolean, horizon: number): Float64Array[] {
  return Array.from({ length: WINDOW }, (_, lag) => {
    const window = new Float64Array(WINDOW);
    window[WINDOW - 1 - lag] = 1;
    if (!differenced) return filter(arma, window, horizon).forecast;
    const { forecast } = filter(
      arma,
      window.subarray(1).map((value, row) => value - window[row]),
      horizon,
    );
    for (let step = 0; step < horizon; step++) forecast[step] += step === 0 ? window[WINDOW - 1] : forecast[step - 1];
    return forecast;
  });
}

/**
 * The forecast, calendar(target) + the sum of share x (value - calendar) over the window, as weights
 * of the lag features. A wave at any other time is a rotation of that wave at the origin.
 */
function asLinear(calendar: LinearModel, shares: number[], ahead: number, cyclesPerStep: number[]): LinearModel {
  const total = shares.reduce((sum, share) => sum + share, 0);
  const waves = cyclesPerStep.flatMap((cycles, wave) => {
    const [sine, cosine] = calendar.weights.subarray(2 * wave);
    const turn = 2 * Math.PI * cycles;
    const [along, across] = [Math.cos, Math.sin].map((part) =>
      shares.reduce((sum, share, lag) => sum - share * part(-lag * turn), part(ahead * turn)),
    );
    return [sine * along - cosine * across, sine * across + cosine * along];
  });
  return {
    weights: Float64Array.of(total - 1, ...shares.slice(1), 0, 0, ...waves),
    intercept: (1 - total) * calendar.intercept,
  };
}
