// Series beyond the eight with published references, most of which the predictive scaler's defaults never saw.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { referenceHours } from './hindsight.js';
import { normal, randomSource } from './inputs.js';
import { LIMIT, underProtocol } from './scaling-protocol.js';

const DAY_S = 86_400;
const STEP_S = 300;
const MEAN_REPLICAS = 50;
const MEASURED_FROM = 0.7;
const CACHE = fileURLToPath(new URL('../.cache/bench/held-out', import.meta.url));
const ALIBABA = 'alibaba2018/machine_usage_days_1_to_8_grouped_300_seconds.csv';
const VM = 'bitbrains/1.csv';
const KTH = 'KTH-SP2.swf';
const IPSC = 'NASA-iPSC-1993-3.1-cln.swf.gz';
const NASA = 'nasa-http/requestdata-20240626.csv';

/** Each is read from the data folder. A column is at 5 minutes and whole, unless its step and days are given. */
const column =
  (file, ...rest) =>
  (folder) =>
    onGrid(join(folder, 'series', file), ...rest);
const month = (file, index) => (folder) => busyCores(join(folder, 'jobs/swf', file), index);

const UNSEEN = {
  'Alibaba 2018 network out': column(ALIBABA, 3),
  'Azure V2 memory': column('azure_v2/vm_cpu_readings_month_aggregated_cpu_mem.csv', 2),
  'Bitbrains VM 1 network out': column(VM, 10),
  'Crane, by the minute': column('crane/input2.csv', 1, 60, 10),
  'NASA HTTP, 12 days of July': column(NASA, 1, STEP_S, 12),
  'KTH SP2 busy cores, month 7': month(KTH, 6),
  'NASA iPSC busy cores, month 3': month(IPSC, 2),
};
const IN_VIEW = {
  'Alibaba 2018 memory': column(ALIBABA, 1),
  'Alibaba 2018 disk': column(ALIBABA, 4),
  'Bitbrains VM 1 CPU': column(VM, 3),
  'Bitbrains VM 1 memory': column(VM, 6),
  'Bitbrains VM 1 disk writes': column(VM, 8),
  'NAB EC2 network in': column('nab/ec2_network_in_5abac7.csv', 1),
  'NAB RDS CPU': column('nab/rds_cpu_utilization_cc0c53.csv', 1),
  'NASA HTTP, July': column(NASA, 1, STEP_S, 27),
  'NASA HTTP, 5 days by the minute': column(NASA, 1, 60, 5),
  'KTH SP2 busy cores, month 2': month(KTH, 1),
  'NASA iPSC busy cores, month 2': month(IPSC, 1),
};

const daily = (day) => 1 - 0.5 * Math.cos(2 * Math.PI * day);

/** Each is given its random numbers, and returns the demand as a function of the day. */
const SHAPES = {
  'Level shifts': (random) => {
    let level = 1;
    return (day) => {
      if (random() < 1 / 400) level = 0.5 + 1.5 * random();
      return level * daily(day) * Math.exp(0.03 * normal(random));
    };
  },
  Bursts: (random) => {
    let burst = 0;
    return (day) => {
      burst = 0.7 * burst + (random() < 1 / 150 ? -Math.log(random()) : 0);
      return (daily(day) + burst) * Math.exp(0.03 * normal(random));
    };
  },
  'One hundredfold spike': (random) => (day) =>
    (Math.abs(day - 10) < 0.001 ? 100 : 1) * daily(day) * Math.exp(0.05 * normal(random)),
  'Office hours': (random) => (day) =>
    (day % 7 < 5 && day % 1 >= 0.375 && day % 1 < 0.75 ? 3 : 1) * Math.exp(0.05 * normal(random)),
  'Hourly batch on growth': (random) => (day) =>
    (1 + day / 14) * ((24 * day + 1e-6) % 1 < 0.15 ? 1.6 : 1) * Math.exp(0.04 * normal(random)),
  'Random walk': (random) => {
    let log = 0;
    return () => {
      log = 0.999 * log + 0.02 * normal(random);
      return Math.exp(log);
    };
  },
  'Pure noise': (random) => () => Math.exp(0.2 * normal(random)),
};

/** By group. */
export function furtherSeries(folder) {
  const each = (table, read) => Object.entries(table).map(([name, what], at) => scored(name, read(what, at)));
  return {
    'Other public series': each(UNSEEN, (read) => read(folder)),
    'First halves of the eight': readdirSync(join(folder, 'series-clean')).map((file) => {
      const series = onGrid(join(folder, 'series-clean', file), 1);
      return scored(file.replace('.csv', ''), {
        ...series,
        values: series.values.slice(0, 0.49 * series.values.length),
      });
    }),
    Synthetic: each(SHAPES, (shape, at) => {
      const demandAt = shape(randomSource(101 + at));
      return { values: Array.from({ length: (21 * DAY_S) / STEP_S }, (_, row) => demandAt((row * STEP_S) / DAY_S)) };
    }),
    'Further series in view': each(IN_VIEW, (read) => read(folder)),
  };
}

function scored(name, { values, stepSeconds = STEP_S, startSeconds = Date.UTC(2025, 0, 6) / 1000 }) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const needs = values.map((value) => (MEAN_REPLICAS * value) / mean);
  const file = join(CACHE, `${name.replace(/\W+/g, '-')}.csv`);
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(
    file,
    `timestamp,value\n${needs.map((need, row) => `${startSeconds + row * stepSeconds},${need}\n`).join('')}`,
  );
  const fromSeconds = Math.floor(MEASURED_FROM * needs.length) * stepSeconds;
  const references = () => referenceHours(needs, stepSeconds, fromSeconds, LIMIT);
  return underProtocol({ name, file, capacity: 1, fromSeconds, references });
}

/** The cores in use at each step of one month of a log in the Standard Workload Format. */
function busyCores(file, index) {
  const bytes = readFileSync(file);
  const values = new Array((30 * DAY_S) / STEP_S).fill(0);
  for (const line of String(file.endsWith('.gz') ? gunzipSync(bytes) : bytes).match(/^ *\d.*/gm)) {
    const [, submit, wait, run, cores] = line.trim().split(/\s+/).map(Number);
    const start = (submit + Math.max(0, wait) - index * 30 * DAY_S) / STEP_S;
    for (let row = Math.max(0, Math.ceil(start)); row < Math.min(values.length, start + run / STEP_S); row++)
      values[row] += cores;
  }
  return { values };
}

/** The mean of each step. A step with no sample repeats the one before. */
function onGrid(file, position, step, days = Infinity) {
  const [head, ...lines] = readFileSync(file, 'utf8').trim().split(/\r?\n/);
  const rows = lines.map((line, row) => {
    const cells = line.split(/[,;]/);
    const written = Number(cells[0]) || Date.parse(`${cells[0].replace(' ', 'T').replace(/Z?$/, 'Z')}`) / 1000 || 0;
    return {
      seconds: /^(time|ts|minute)/i.test(head) && cells[0] !== '0' ? written : row * STEP_S,
      value: Number(cells[position]),
    };
  });
  const startSeconds = rows[0].seconds;
  const stepSeconds = step ?? Math.max(STEP_S, STEP_S * Math.round((rows[1].seconds - startSeconds) / STEP_S));
  const samples = [];
  for (const { seconds, value } of rows.filter(({ seconds }) => seconds - startSeconds < days * DAY_S)) {
    const at = Math.floor((seconds - startSeconds) / stepSeconds + 0.05);
    samples[at] = [...(samples[at] ?? []), value];
  }
  const values = [];
  for (const each of samples)
    values.push(each ? each.reduce((sum, value) => sum + value) / each.length : values.at(-1));
  return { values, stepSeconds, startSeconds };
}
