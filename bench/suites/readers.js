// Each reader, through `inspect`, on as many rows as its public sample has and on 100 times as many.
import { existsSync } from 'node:fs';
import duckdb from '@duckdb/node-bindings';

const START_S = 1_700_000_000;
const iso = (seconds) => new Date(1000 * (START_S + seconds)).toISOString().slice(0, 19);
const whole = (random, most) => 1 + Math.floor(most * random());
const each = (count, make) => Array.from({ length: count }, (_, row) => make(row));
const table = (header, line) => (count, random) => `${header}${each(count, (row) => line(row, random)).join('\n')}\n`;

function workflow(count, random) {
  const specification = { tasks: each(count, (row) => ({ id: `t${row}`, parents: row ? [`t${row >> 1}`] : [] })) };
  const execution = { tasks: each(count, (row) => ({ id: `t${row}`, runtimeInSeconds: whole(random, 100) })) };
  return JSON.stringify({ schemaVersion: '1.5', workflow: { specification, execution } });
}

function matrix(count, random) {
  const values = () => each(Math.round(count / 11), (row) => `[${START_S + 60 * row},"${whole(random, 99)}"]`);
  return `[${each(11, (pod) => `{"metric":{"pod":"p${pod}"},"values":[${values()}]}`)}]`;
}

/** Name, rows in the sample, the file's text, and flags. */
const READERS = [
  [
    'native',
    25_000,
    table('id,submit_s,runtime_s,cores\n', (row, random) => `${row},${row},${whole(random, 900)},${whole(random, 8)}`),
  ],
  [
    'mapped',
    4000,
    table('Queued;Minutes\n', (row, random) => `${iso(row)};${whole(random, 90)},5`),
    ['--map', 'submit=Queued', '--map', 'runtime=Minutes'],
  ],
  [
    'swf',
    18_239,
    table(
      '; MaxProcs: 128\n',
      (row, random) =>
        `${row} ${9 * row} -1 ${whole(random, 900)} ${whole(random, 128)} -1 -1 -1 -1 -1 1 ${row % 60} 1 -1 -1 -1 -1 -1`,
    ),
  ],
  [
    'slurm',
    4285,
    table(
      'JobID|User|Submit|Start|Elapsed|Timelimit|State|AllocTRES\n',
      (row, random) =>
        `${row}|u${row % 50}|${iso(row)}|${iso(row + 5)}|00:${9 + whole(random, 50)}:00|01:00:00|COMPLETED|cpu=8,mem=4G`,
    ),
  ],
  [
    'alibaba2017',
    20_000,
    table(
      '',
      (row, random) => `${row},${row + whole(random, 99)},${row >> 3},${row},${whole(random, 99)},Terminated,50,0.01`,
    ),
  ],
  [
    'alibaba2018',
    42_045,
    table(
      '',
      (row, random) =>
        `${row % 20 ? `R${(row % 20) + 1}_${row % 20}` : 'M1'},${whole(random, 99)},j_${Math.floor(row / 20)},1,Terminated,${row + 1},${row + whole(random, 99)},100,0.2`,
    ),
  ],
  [
    'alibaba-gpu',
    8152,
    table(
      'name,cpu_milli,memory_mib,num_gpu,gpu_milli,qos,creation_time,deletion_time,scheduled_time\n',
      (row, random) => `p${row},${100 * whole(random, 99)},1024,1,500,LS,${row},${row + whole(random, 999)},${row}`,
    ),
  ],
  [
    'google2011',
    25_000,
    table(
      '',
      (row) =>
        `${1000 * row},,${Math.floor(row / 300)},${Math.floor(row / 3) % 100},7,${[0, 1, 4][row % 3]},u=,0,2,0.025,0.08,0.0004,0`,
    ),
  ],
  [
    'azure-vms',
    10,
    table('', (row, random) => `v${row},s,d,${row},${row + whole(random, 999)},90,20,80,Interactive,2,3.5`),
  ],
  [
    'azure-functions',
    199,
    table('app,func,end_timestamp,duration\n', (row, random) => `a${row % 13},f,${row + 9},${9 * random()}`),
  ],
  [
    'cloudygui',
    2000,
    table(
      'Job ID,Task ID,Instance ID,Dependencies,Instance Start Time,Instance End Time,CPU Required\n',
      (row, random) =>
        `j${row >> 3},t${row >> 1},i${row},${row > 8 ? `j${row >> 4}` : ''},${iso(row)},${iso(row + whole(random, 999))},2`,
    ),
  ],
  ['wfformat', 103, workflow],
  [
    'opendc',
    50,
    table(
      'id,submission_time,duration,cpu_count,cpu_capacity,mem_capacity\n',
      (row, random) => `${row},${1000 * (START_S + row)},${whole(random, 1e6)},2,4000,1024`,
    ),
  ],
  ['table', 10_320, table('timestamp,value\n', (row, random) => `${iso(60 * row)},${whole(random, 9999)}`)],
  [
    'table with local dates',
    4032,
    table(
      'Time;Load\n',
      (row, random) => `${iso(60 * row).replace(/(\d+)-(\d+)-(\d+)T/, '$3.$2.$1 ')};${whole(random, 99)},5`,
    ),
  ],
  [
    'grafana',
    641,
    table('"Time","a","b"\n', (row, random) => `${1000 * (START_S + 30 * row)},${random()},${random()}`),
    ['--sum'],
  ],
  [
    'bitbrains',
    8634,
    table(
      'Timestamp [ms];\tCPU cores;\tCPU usage [MHZ]\n',
      (row, random) => `${START_S + 300 * row};\t4;\t${999 * random()}`,
    ),
  ],
  [
    'requests',
    19_366,
    table(
      'TIMESTAMP,ContextTokens,GeneratedTokens\n',
      (row, random) => `${iso(row >> 2)}.${whole(random, 999)},374,44`,
    ),
  ],
  [
    'access-log',
    5000,
    table('', (row) => `10.0.0.1 - - [01/Jul/2025:${iso(row >> 4).slice(11)} +0000] "GET / HTTP/1.1" 200 12`),
  ],
  ['prometheus', 78_850, matrix, ['--sum']],
  [
    'cloudwatch',
    35,
    (count, random) =>
      JSON.stringify({ Datapoints: each(count, (row) => ({ Timestamp: iso(300 * row), Average: random() })) }),
  ],
];

async function asParquet(csv) {
  const file = `${csv}.parquet`;
  const text = (path) => `'${path.replaceAll("'", "''")}'`;
  if (!existsSync(file))
    await duckdb.query(
      await duckdb.connect(await duckdb.open()),
      `COPY (FROM read_csv(${text(csv)})) TO ${text(file)}`,
    );
  return file;
}

export default async function readers(bench) {
  for (const [name, rows, make, flags = []] of READERS) {
    // Each size runs once, however many repeats are asked for: the large ones take seconds and vary little.
    const inspect = (count) => {
      let run;
      return () => {
        run ??= (async () => {
          const file = bench.input(`read-${name.replaceAll(' ', '-')}-${count}`, (random) => make(count, random));
          return bench.cloudtick(['inspect', name === 'opendc' ? await asParquet(file) : file, '--json', ...flags]);
        })();
        return run;
      };
    };
    const small = inspect(rows);
    const label = (count) => `${name}, ${count.toLocaleString('en')} rows`;
    await bench.measure(label(rows), small, { against: null });
    await bench.measure(label(100 * rows), inspect(100 * rows), {
      against: { unit: 'x the small', work: small },
      target: 100,
    });
  }
}
