import { SECOND_MS } from '@cloudtick/kernel';
import type { Tasks } from '@cloudtick/protocol';
import { type Chart, formatNumber, type Section } from '@cloudtick/results';
import { jobOpeners } from '@cloudtick/workload';
import { kolmogorovSmirnov, rankCorrelation } from './statistics.ts';

const CURVE_POINTS = 100;

export interface Likeness {
  tests: { quantity: string; d: number; p: number; samples: number; traceSamples: number }[];
  /** Spearman's, between cores and run time. */
  correlation: number | null;
  traceCorrelation: number | null;
}

/** Each quantity has one value a task, but for the gaps, which are between jobs. */
function samplesOf(tasks: Tasks) {
  const { count, submitMs } = tasks;
  const scaled = (column: Int32Array | Float64Array | undefined, unit: number) =>
    column && Float64Array.from(column.subarray(0, count), (value) => value / unit);
  const opens = jobOpeners(tasks);
  const arrivalsMs = submitMs.subarray(0, count).filter((_, row) => opens[row]);
  return {
    runtime: { unit: 's', values: scaled(tasks.runtimeMs, SECOND_MS) as Float64Array },
    cpu: { unit: 'cores', values: scaled(tasks.cpuMillis, 1000) as Float64Array },
    memory: { unit: 'MiB', values: scaled(tasks.memoryMib, 1) },
    gpu: { unit: 'GPUs', values: scaled(tasks.gpuMillis, 1000) },
    interarrival: { unit: 's', values: arrivalsMs.subarray(1).map((ms, row) => (ms - arrivalsMs[row]) / SECOND_MS) },
  };
}

/** Tests each quantity that both workloads have. */
export function compareWorkloads(tasks: Tasks, trace: Tasks): { likeness: Likeness; section: Section } {
  const [ours, theirs] = [samplesOf(tasks), samplesOf(trace)];
  const tests: Likeness['tests'] = [];
  const charts: Chart[] = [];
  for (const [quantity, { unit, values }] of Object.entries(ours)) {
    const real = theirs[quantity as keyof typeof theirs].values;
    const isOptional = quantity === 'memory' || quantity === 'gpu';
    if (!values?.length || !real?.length || (isOptional && !real.some(Boolean))) continue;
    tests.push({ quantity, ...kolmogorovSmirnov(values, real), samples: values.length, traceSamples: real.length });
    const series = [curveOf('This file', values), curveOf('The trace', real)];
    charts.push({
      kind: 'points',
      title: `Distribution of ${quantity}`,
      xUnit: unit,
      unit: 'share at or below',
      series,
    });
  }
  const [correlation, traceCorrelation] = [ours, theirs].map(({ cpu, runtime }) =>
    rankCorrelation(cpu.values, runtime.values),
  );
  const section: Section = {
    title: 'Against the trace (two-sample Kolmogorov-Smirnov)',
    table: {
      head: ['Quantity', 'D', 'p', 'Samples', 'In the trace'],
      rows: tests.map(({ quantity, d, p, samples, traceSamples }) => [
        quantity,
        d.toFixed(4),
        p < 0.001 ? '< 0.001' : p.toFixed(3),
        formatNumber(samples),
        formatNumber(traceSamples),
      ]),
    },
    notes: [
      'D is the largest gap between the two distributions. With large samples even a tiny D gives a small p.',
      `Rank correlation of cores and run time: ${formatNumber(correlation)} here, ${formatNumber(traceCorrelation)} in the trace.`,
    ],
    charts,
  };
  return { likeness: { tests, correlation, traceCorrelation }, section };
}

/** It stops short of the largest values, which would squeeze the rest against the axis. */
function curveOf(name: string, values: Float64Array) {
  const sorted = values.toSorted();
  const points = Array.from({ length: CURVE_POINTS - 1 }, (_, at) => {
    const y = (at + 1) / CURVE_POINTS;
    return { x: sorted[Math.floor(y * sorted.length)], y };
  });
  return { name, joined: true, points };
}
