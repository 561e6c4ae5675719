import { expect, test, vi } from 'vitest';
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
  return { instances, workload: { tasks: {} }, readIds: vi.fn(async () => ['first']), endMs: 10 * count };
}

test('a crowded Gantt chart shows the cores held, and each task once it is zoomed in', async () => {
  const crowded = schedule(100_000);
  const whole = await ganttChart(crowded, 0, crowded.endMs);
  expect(whole.bars.length).toBeLessThanOrEqual(8000);
  const coreMs = whole.bars.reduce(
    (sum, { label, fromMs, toMs }) => sum + /([\d.]+) cores/.exec(label)[1] * (toMs - fromMs),
    0,
  );
  expect(coreMs).toBe(100_000 * 1000);
  expect(crowded.readIds).not.toHaveBeenCalled();
  const { bars } = await ganttChart(crowded, 500, 1500);
  expect(bars).toHaveLength(200);
  expect(bars[0].label).toMatch(/^Task first/);
});
