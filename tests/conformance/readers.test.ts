import { readdirSync } from 'node:fs';
import { inspectFile } from '@cloudtick/engine/inspect';
import { expect, test } from 'vitest';
import { summaryOf } from '../support/simulate.ts';
import { dataFile } from './data.ts';

const near = (value, digits = 3) => expect.closeTo(value, digits);
const jobs = (format, tasks, coreSeconds, more = {}) => ({
  kind: 'jobs',
  format,
  tasks,
  coreSeconds: near(coreSeconds, 2),
  ...more,
});
const series = (samples, stepSeconds, min, mean, max, more = {}) => ({
  kind: 'series',
  samples,
  stepSeconds,
  min: near(min),
  mean: near(mean),
  max: near(max),
  ...more,
});

/** Each file's totals as its sources state them, and the options that it needs. */
const FILES = {
  'jobs/alibaba2018/batch_task.csv': [jobs('alibaba2018', 41_338, 568_608_641.5, { instances: 2_894_556 })],
  'jobs/alibaba2017/batch_task.csv': [jobs('alibaba2017', 16_536, 1_065_797_329.05, { instances: 2_480_549 })],
  'jobs/alibaba-gpu2023/openb_pod_list_default.csv': [
    jobs('alibaba-gpu', 8152 - 897, 2_506_537_593.492),
    { nodes: 'jobs/alibaba-gpu2023/openb_node_list_all_node.csv' },
  ],
  'jobs/alibaba-gpu2023/openb_node_list_all_node.csv': [
    { nodes: 1523, cores: 125_514, memoryMib: 612_028_416, gpus: 6212 },
  ],
  'jobs/swf/KTH-SP2.swf': [jobs('swf', 28_481, 2_018_529_240, { lastSubmitSeconds: 29_363_618 })],
  'jobs/swf/NASA-iPSC-1993-3.1-cln.swf.gz': [jobs('swf', 18_239, 474_238_015)],
  'jobs/google2011/task_events.csv': [
    jobs('google2011', 4375, 24_954.555, {
      skipped: { 'still running at the end of the file': 3508, 'ended with no start in the file': 2921 },
    }),
  ],
  'jobs/azure/vmtable.csv': [jobs('azure-vms', 10, 89_677_500)],
  'jobs/azure/Azure2021_200.csv': [jobs('azure-functions', 199, 10_599.17)],
  'jobs/slurm/phillips.log': [jobs('slurm', 4285, 42_364_758, { start: '2016-12-22T07:15:12Z' })],
  'jobs/slurm/test-data1.csv': [jobs('slurm', 2, 25_627, { skipped: { 'job step': 3 } })],
  'jobs/wfformat/montage-chameleon-2mass-01d-001.json': [jobs('wfformat', 103, 362.633, { dependencies: 231 })],
  'jobs/wfformat/sarek-dirt02-001.json': [jobs('wfformat', 26, 393.226, { dependencies: 50 })],
  'jobs/wfformat/bacass-dirt02-001.json': [jobs('wfformat', 11, 3961.87, { dependencies: 14 })],
  'jobs/opendc/bitbrains-small/tasks.parquet': [
    jobs('opendc', 50, 490_060_070),
    { fragments: 'jobs/opendc/bitbrains-small/fragments.parquet' },
  ],
  'jobs/opendc/bitbrains-small/fragments.parquet': [{ fragments: 276_979, tasks: 50, durationSeconds: 121_072_822 }],
  'series/nab/ec2_cpu_utilization_5f5533.csv': [series(4032, 300, 34.766, 43.1104, 68.092)],
  'series/nab/elb_request_count_8c0756.csv': [
    series(4032, 300, 1, 61.8371, 656, { mended: { 'gap held at the last value': 8 } }),
  ],
  'series/nab/ec2_network_in_5abac7.csv': [
    series(4730, 300, 42, 118_714.6428, 8_285_420, { skipped: { 'repeated time': 11 } }),
  ],
  'series/nab/rds_cpu_utilization_cc0c53.csv': [series(4032, 300, 5.19, 8.1122, 25.1033)],
  'series/nab/nyc_taxi.csv': [series(10_320, 1800, 8, 15_137.5694, 39_197)],
  'series/azure_v2/vm_cpu_readings_month_aggregated_cpu_mem.csv': [
    series(8640, 300, 5_188_680.0897, 6_184_580.5593, 7_812_353.0062),
    { column: 'cpu_usage' },
  ],
  'series/alibaba2018/machine_usage_days_1_to_8_grouped_300_seconds.csv': [
    series(2243, 300, 16.127, 40.1757, 79.0743),
    { column: 'cpu_util_percent', step: '5m' },
  ],
  'series/crane/input2.csv': [series(23_040, 60, 0.05112, 238.6334, 536.0149)],
  'series/bitbrains/1.csv': [series(8634, 300, 58.52, 470.8088, 11_454.3129, { spanSeconds: 2_591_952 })],
  'series/bitbrains/100.csv': [series(20_255, 116, 0, 14.979, 249.5999, { skipped: { 'repeated time': 5850 } })],
  'series/nasa-http/requestdata-20240626.csv': [series(81_396, 60, 1, 42.528, 405, { sum: 3_461_612 })],
  'series/azure-llm/AzureLLMInferenceTrace_conv.csv': [{ kind: 'series', rows: 19_366, sum: near(19_366 / 60) }],
  'series/prometheus/range_auto.result.json': [{ kind: 'series', samples: 301, sum: near(7.8426) }],
  'series/prometheus/range_nan.result.json': [{ rows: 3, samples: 0, skipped: { 'no value': 3 } }],
  'series/prometheus/badger_disk_writes.json': [
    { kind: 'series', series: 11, rows: 78_850, sum: near(273_436.1266) },
    { sum: true },
  ],
  'series/grafana/CPU Basic-data-as-joinbyfield-2024-09-05 21_03_31.csv': [
    series(640, 30, 0.0003, 0.0137319, 0.0519, { rows: 641 }),
    { column: 'Busy System' },
  ],
  'series/cloudwatch/cpu_utilization.json': [series(35, 300, 0.398, 0.439143, 0.532, { units: 'Percent' })],
};
/** With no limit on capacity, a workflow takes as long as its critical path. */
const CRITICAL_PATHS = { montage: 21.122, sarek: 309.657, bacass: 2150 };

test('no file of jobs or series is left out', () => {
  const found = ['jobs', 'series'].flatMap((kind) =>
    readdirSync(dataFile(kind), { recursive: true }).map((path) => `${kind}/${path}`),
  );
  expect(found.filter((path) => path.includes('.')).sort()).toEqual(Object.keys(FILES).sort());
});

test.each(Object.keys(FILES))('%s has its stated totals, and runs if it is usable', async (path) => {
  const [totals, given = {}] = FILES[path];
  const options = { ...given };
  for (const key of ['nodes', 'fragments']) if (given[key]) options[key] = dataFile(given[key]);
  const { summary } = await inspectFile(dataFile(path), options);
  expect(summary).toMatchObject(totals);

  if (totals.kind === 'jobs') {
    const run = await summaryOf({ jobs: { trace: dataFile(path), ...options } });
    expect(run.jobs).toMatchObject({ submitted: summary.jobs, completed: summary.jobs });
    const workflow = Object.keys(CRITICAL_PATHS).find((name) => path.includes(name));
    if (workflow) expect(run.jobs.makespanSeconds).toBe(CRITICAL_PATHS[workflow]);
  } else if (totals.kind === 'series') {
    const { services } = await summaryOf({
      tick: '5m',
      services: [{ demand: { series: dataFile(path), ...options }, scaler: { policy: 'threshold' } }],
    });
    expect(services[0].requests).toBeGreaterThan(0);
  }
});
