import { DAY_MS, HOUR_MS, Random, WEEK_MS } from '@cloudtick/kernel';
import { generate } from '@cloudtick/scenario';
import { expect, test } from 'vitest';
import { emptyTasks } from '../jobs/workload.ts';
import { generateLike } from './lookalike.ts';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Wide jobs run longer, and jobs come only from 9 to 17. */
function officeTrace(count) {
  const random = new Random(1, 'trace');
  const tasks = emptyTasks(count);
  for (let row = 0; row < count; row++) {
    tasks.submitMs[row] = Math.floor(random.integer(0, 27) * DAY_MS + random.uniform(9, 17) * HOUR_MS);
    tasks.cpuMillis[row] = 1000 << random.integer(0, 5);
    tasks.runtimeMs[row] = Math.ceil(100 * tasks.cpuMillis[row] * Math.exp(random.normal()));
  }
  tasks.submitMs.sort();
  return { tasks };
}

test('keeps sizes, their tie to run time, the rate and the hours, and copies no row', () => {
  const trace = officeTrace(6000);
  const { tasks } = generateLike(trace, generate.parse({ jobs: 12_000 }), 1);
  const logRuntime = ({ runtimeMs, cpuMillis }, cores) =>
    mean(runtimeMs.filter((_, row) => cpuMillis[row] === 1000 * cores).map(Math.log));
  for (const cores of [1, 4, 32]) expect(logRuntime(tasks, cores)).toBeCloseTo(logRuntime(trace.tasks, cores), 1);
  expect(new Set(tasks.cpuMillis)).toEqual(new Set(trace.tasks.cpuMillis));
  expect(tasks.submitMs.at(-1) / DAY_MS / 55).toBeCloseTo(1, 1);
  expect(mean(tasks.submitMs.map((ms) => Math.abs((ms % DAY_MS) / HOUR_MS - 13) <= 4.1))).toBeGreaterThan(0.98);
  const rowsOf = ({ cpuMillis, runtimeMs }) => Array.from(runtimeMs, (ms, row) => `${cpuMillis[row]} ${ms}`);
  const seen = new Set(rowsOf(trace.tasks));
  expect(mean(rowsOf(tasks).map((row) => seen.has(row)))).toBeLessThan(0.02);
});

test('keeps the hours and days of the clock, whenever the trace begins', () => {
  const { tasks } = officeTrace(6000);
  const onWeekdays = tasks.submitMs.map((ms) => (ms % WEEK_MS < 5 * DAY_MS ? ms : ms - 2 * DAY_MS)).sort();
  // Its time 0 is the Thursday before, at 13:40.
  const leadMs = 3 * DAY_MS + 10 * HOUR_MS + 1_200_000;
  tasks.submitMs = onWeekdays.map((ms) => ms + leadMs);
  const originMs = Date.parse('2015-06-01T00:00Z') - leadMs;
  const { submitMs } = generateLike({ tasks, originMs }, generate.parse({ jobs: 5000 }), 1).tasks;
  const isOfficeTime = (ms) => ms % WEEK_MS < 5 * DAY_MS && Math.abs((ms % DAY_MS) / HOUR_MS - 13) <= 4;
  expect(submitMs.filter((ms) => !isOfficeTime(ms))).toHaveLength(0);
});

test.each([1, 2, 30])('a trace of %i jobs that all came at once is enough', (count) => {
  const trace = officeTrace(count);
  trace.tasks.submitMs.fill(5000);
  const { tasks } = generateLike(trace, generate.parse({ jobs: 100 }), 1);
  expect(tasks.count).toBe(100);
  expect([...tasks.submitMs, ...tasks.runtimeMs].every((ms) => ms >= 0 && Number.isInteger(ms))).toBe(true);
});

test('jobs spread over a window that ends before the working day of the trace begins', () => {
  const { submitMs } = generateLike(officeTrace(6000), generate.parse({ jobs: 50, window: '5h' }), 1).tasks;
  expect(submitMs.at(-1)).toBeLessThan(5 * HOUR_MS);
  expect(new Set(submitMs).size).toBeGreaterThan(40);
});
