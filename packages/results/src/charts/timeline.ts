import { SECOND_MS } from '@cloudtick/kernel';
import { parseDuration } from '@cloudtick/scenario/units';
import { formatNumber, loadUnit } from '../format.ts';
import type { LoggedDecision, RunResult } from '../result.ts';
import type { ChartEvent, Line, TimeChart } from './chart.ts';

type LineSpec = Omit<Line, 'stepMs' | 'values' | 'from'> & {
  track: string;
  of?: 'mean' | 'max';
  /** The track that a band reaches down to. */
  over?: string;
};

/** More markers than this would hide the line that they stand on. */
const MOST_EVENTS = 80;

/** The date of time 0 for a service, if its demand has dates. Any other subject goes by the first service. */
export function originOf({ summary: { services } }: RunResult, subject: string): number | undefined {
  const start = (services.find(({ name }) => name === subject) ?? services[0])?.start;
  return start ? Date.parse(start) : undefined;
}

/** One subject's tracks, as the lines of charts. A line whose track the run lacks is left out. */
class Subject {
  constructor(
    private readonly result: RunResult,
    private readonly name: string,
  ) {}

  track(name: string | undefined) {
    return this.result.timeline.find((track) => track.subject === this.name && track.name === name);
  }

  chart(title: string, unit: string, specs: LineSpec[]): TimeChart {
    const lines = specs.flatMap(({ track: name, of = 'mean', over, ...line }) => {
      const track = this.track(name);
      return track ? [{ ...line, stepMs: track.bucketMs, values: track[of], from: this.track(over)?.mean }] : [];
    });
    const endMs = this.result.summary.simulatedSeconds * SECOND_MS;
    return { kind: 'time', title, unit, endMs, originMs: originOf(this.result, this.name), lines };
  }

  /** The stretches in which a track is above zero. */
  spans(name: string): [number, number][] {
    const spans: [number, number][] = [];
    const { max = [], bucketMs = 0 } = this.track(name) ?? {};
    for (const [bucket, value] of max.entries()) {
      if (!value) continue;
      if (max[bucket - 1]) spans[spans.length - 1][1] += bucketMs;
      else spans.push([bucket * bucketMs, (bucket + 1) * bucketMs]);
    }
    return spans;
  }
}

/** A chart that would be a flat line at zero says nothing that the figures do not. */
function hasShape({ lines }: TimeChart): boolean {
  return lines.some(({ values }) => values.some(Boolean));
}

/** For a service or a VM pool. `events` go on the chart of its size. */
export function serviceCharts(
  result: RunResult,
  { name, unit }: { name: string; unit: string },
  events?: ChartEvent[],
): TimeChart[] {
  const subject = new Subject(result, name);
  const service = (result.scenario.services as { name: string; slo?: { latency?: string } }[] | undefined)?.find(
    (each) => each.name === name,
  );
  const load = subject.chart(
    `Demand${subject.track('forecast') ? ', forecast' : ''} and ready capacity`,
    loadUnit(unit),
    [
      { name: 'Demand', track: 'demand', of: 'max', role: 'demand', filled: true },
      { name: 'Forecast', track: 'forecast', role: 'forecast' },
      { name: 'Capacity', track: 'capacity', role: 'capacity' },
    ],
  );
  const size = subject.chart(service ? 'Replicas' : 'VMs', service ? 'replicas' : 'VMs', [
    { name: 'Needed', track: 'needed', role: 'demand', filled: true },
    { name: 'Paid for', track: 'replicas', role: 'capacity' },
  ]);
  const latency = subject.chart('Mean latency', 'ms', [
    { name: 'Latency', track: 'latency', of: 'max', role: 'trouble' },
  ]);
  const slo = service?.slo?.latency;
  return [
    { ...load, marks: { name: 'Overloaded', spans: subject.spans('overloaded') } },
    { ...size, events },
    ...[
      { ...latency, limits: slo ? [{ name: `Objective: ${slo}`, value: parseDuration(slo) }] : [] },
      subject.chart('Request queue', unit === 'rps' ? 'requests' : 'core-seconds', [
        { name: 'Backlog', track: 'backlog', of: 'max', role: 'trouble', filled: true },
      ]),
      subject.chart('Cost', 'cost per hour', [{ name: 'Cost', track: 'cost', role: 'forecast', filled: true }]),
    ].filter(hasShape),
  ];
}

/** What the predictor said during the run, against what came. Empty if it was not asked. */
export function forecastCharts(result: RunResult, { name, unit }: { name: string; unit: string }): TimeChart[] {
  const subject = new Subject(result, name);
  const chart = subject.chart(`Actual against predicted demand on ${name}`, loadUnit(unit), [
    { name: 'Actual', track: 'demand', role: 'demand' },
    { name: 'Predicted', track: 'forecast', role: 'forecast' },
    { name: 'Up to the 90% quantile', track: 'forecastUpper', over: 'forecast', role: 'forecast' },
  ]);
  return subject.track('forecast') ? [chart] : [];
}

/** A target's decisions between two times. Where there are too many, the largest steps up and down in each stretch stand for it. */
export function scalingEvents({ decisions }: RunResult, target: string, fromMs: number, toMs: number): ChartEvent[] {
  const msOf = ({ timeSeconds }: LoggedDecision) => timeSeconds * SECOND_MS;
  const stepOf = ({ from, to }: LoggedDecision) => Math.abs(to - from);
  const inView = decisions.filter((each) => each.target === target && msOf(each) >= fromMs && msOf(each) <= toMs);
  const kept = new Map<number, LoggedDecision>();
  for (const [at, decision] of inView.entries()) {
    const stretch =
      inView.length > MOST_EVENTS
        ? 2 * Math.floor(((MOST_EVENTS / 2) * (msOf(decision) - fromMs)) / (toMs - fromMs)) +
          Number(decision.to > decision.from)
        : at;
    const rival = kept.get(stretch);
    if (!rival || stepOf(decision) > stepOf(rival)) kept.set(stretch, decision);
  }
  const inOrder = [...kept.values()].sort((a, b) => a.timeSeconds - b.timeSeconds);
  return inOrder.map((decision) => {
    const { from, to, reason, inputs } = decision;
    const direction = to > from ? 'up' : to < from ? 'down' : 'level';
    const label = direction === 'level' ? `Held at ${to}` : `Scaled ${direction} from ${from} to ${to}`;
    const facts = Object.entries(inputs).map(([name, value]): [string, string] => [name, formatNumber(value)]);
    return { ms: msOf(decision), value: to, direction, label, reason, facts };
  });
}

export function datacenterCharts(result: RunResult, name: string): TimeChart[] {
  const subject = new Subject(result, name);
  const pooled = (title: string, unit: string, track: string) =>
    subject.chart(title, unit, [
      {
        name: 'Reserved',
        track: `reserved${track[0].toUpperCase()}${track.slice(1)}`,
        of: 'max',
        role: 'demand',
        filled: true,
      },
      { name: 'Capacity', track, of: 'max', role: 'capacity', dashed: true },
    ]);
  return [
    subject.chart('Peak CPU in use', 'cores', [
      { name: 'In use', track: 'busyCores', of: 'max', role: 'demand', filled: true },
      { name: 'Reserved', track: 'reservedCores', of: 'max', role: 'forecast' },
      { name: 'Capacity', track: 'cores', of: 'max', role: 'capacity', dashed: true },
    ]),
    pooled('Peak memory', 'GiB', 'memoryGib'),
    pooled('Peak GPUs', 'GPUs', 'gpus'),
    subject.chart('Job queue', 'tasks', [
      { name: 'Waiting', track: 'waitingTasks', of: 'max', role: 'trouble', filled: true },
    ]),
    subject.chart('Hosts that are on', 'hosts', [{ name: 'Hosts', track: 'hostsOn', role: 'capacity' }]),
    subject.chart('Power', 'watts', [{ name: 'Power', track: 'watts', role: 'forecast', filled: true }]),
  ].filter(hasShape);
}
