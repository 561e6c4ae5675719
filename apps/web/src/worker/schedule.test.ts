import { expect, test } from 'vitest';
import { ganttChart } from './schedule.ts';

/** One-core tasks of a second each, back to back on each of 100 nodes. */
function schedule(count) {
  const column = (valueAt) => Float64Array.from({ length: count }, (_, at) => valueAt(at));
  const startMs = column((at) => 1000 * Math.floor(at / 100));
  const instances = {
    count,
    startMs,
    endMs: startMs.map((ms) => ms + 1000),
    node: column((at) => at % 100),
    task: column((at) => at),
    cpuMillis: column(() => 1000),
    status: column(() => 1),
  };
  return { instances, workload: { tasks: {} }, endMs: 10 * count };
}

test('a crowded Gantt chart shows the cores held, and each task once it is zoomed in', () => {
  const crowded = schedule(100_000);
  const whole = ganttChart(crowded, 0, crowded.endMs);
  expect(whole.bars.length).toBeLessThanOrEqual(8000);
  const coreMs = whole.bars.reduce(
    (sum, { label, fromMs, toMs }) => sum + /([\d.]+) cores/.exec(label)[1] * (toMs - fromMs),
    0,
  );
  expect(coreMs).toBe(100_000 * 1000);
  expect(ganttChart(crowded, 500, 1500).bars).toHaveLength(200);
});
