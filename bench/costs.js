// node bench/costs.js: the CPU time that each process of a cluster spends on one unit of work. Linux only.
// docs/scaling-out.md is worked out from this table.
import { readFileSync } from 'node:fs';
import { Bench } from './harness.js';
import { withCluster } from './servers.js';

const MICROSECONDS_PER_CLOCK_TICK = 10_000;
const bench = new Bench({ seed: 1 });

/** User and system time, of the process itself or else of the children that it has waited for. */
function cpuMicroseconds(pid, ofChildren = false) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').map(Number);
  const first = ofChildren ? 13 : 11;
  return (fields[first] + fields[first + 1]) * MICROSECONDS_PER_CLOCK_TICK;
}

function membersOf(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ');
  return children.map((child) => {
    const args = readFileSync(`/proc/${child}/cmdline`, 'utf8').split('\0');
    return { pid: child, name: args[2] === 'serve' ? args[3] : 'NATS' };
  });
}

const hosts = (count) => [{ hosts: [{ count, cpu: 32 }] }];
const web = (at) => ({
  name: `s${at}`,
  datacenter: `d${at}`,
  demand: { series: bench.traffic(30, 300) },
  scaler: { policy: 'threshold' },
});
const shards = (count, days) => ({
  duration: `${days}d`,
  tick: '5m',
  datacenters: Array.from({ length: count }, (_, at) => ({ name: `d${at}` })),
  services: Array.from({ length: count }, (_, at) => web(at)),
});
const batched = (tasks) => ({
  datacenters: hosts(tasks / 100),
  jobs: { trace: bench.tasks(tasks, tasks / 100) },
  scheduler: { interval: '10m' },
});
const run = (scenario) => ['run', bench.scenario('costs', scenario)];
const sweep = (seeds) => [
  'sweep',
  bench.scenario('costs', { jobs: { trace: bench.tasks(10, 1) } }),
  '--seeds',
  `${seeds}`,
];

/** Each case is two commands, and the units by which they differ. */
const CASES = [
  ['A task, scheduled in batches', 900_000, () => run(batched(100_000)), () => run(batched(1_000_000))],
  ['A tick of one shard', 27 * 288, () => run(shards(1, 3)), () => run(shards(1, 30))],
  ['A tick of 16 shards', 7 * 288, () => run(shards(16, 1)), () => run(shards(16, 8))],
  ['A run of a sweep, of 10 tasks', 1000, () => sweep(100), () => sweep(1100)],
];

await withCluster(1, async (url, _, pid) => {
  const members = membersOf(pid);
  const read = () => [cpuMicroseconds(process.pid, true), ...members.map((member) => cpuMicroseconds(member.pid))];
  const spent = async (args) => {
    const before = read();
    await bench.cloudtick([...args, '--nats', url]);
    return read().map((now, at) => now - before[at]);
  };
  const names = ['client', ...members.map(({ name }) => name)];
  console.log(`| CPU µs for | ${names.join(' | ')} |\n|---|${'--:|'.repeat(names.length)}`);
  for (const [name, units, few, many] of CASES) {
    // The first run pays for compiling.
    await spent(few());
    const [short, long] = [await spent(few()), await spent(many())];
    console.log(
      `| ${name} | ${long.map((used, at) => Number(Math.max(0, (used - short[at]) / units).toPrecision(2))).join(' | ')} |`,
    );
  }
});
