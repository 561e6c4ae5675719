import type { Forecaster } from '@cloudtick/predictor';
import type { PredictedSteps, ScalerWish } from '@cloudtick/protocol/plugin';
import type { ScalingContext, ScalingPolicy } from '@cloudtick/scaler';
import type { Instance } from './instance.ts';

export function scalerFacts({ target, tickMs }: ScalingContext): object {
  const { name, unit, capacity, min, max, startupMs, originMs } = target;
  return { name, unit, capacity, min, max, startup_ms: startupMs, origin_ms: originMs, tick_ms: tickMs };
}

export function pythonScaler(call: Instance): ScalingPolicy {
  return {
    decide: (metrics) =>
      call({ $case: 'scale', value: { ...metrics, named: [...metrics.named] } })?.value as ScalerWish,
  };
}

/** Sends only the end of each history. The child has the rest, but for the last value, which may have been revised. */
export function pythonForecaster(call: Instance): Forecaster {
  let sent = { originMs: 0, length: 0 };
  return {
    forecast({ values, stepMs, originMs }) {
      const keepFrom = sent.length > 0 ? Math.round((originMs - sent.originMs) / stepMs) : 0;
      const kept = Math.max(0, Math.min(values.length, sent.length - 1 - keepFrom));
      sent = { originMs, length: values.length };
      const news = values.subarray(kept);
      const turn = { count: news.length, values: news, keepFrom, keepTo: keepFrom + kept, stepMs, originMs };
      return call({ $case: 'forecast', value: turn })?.value as PredictedSteps;
    },
  };
}
