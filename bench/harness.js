import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { randomSource, taskPieces, trafficTable } from './inputs.js';

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
export const BIN = pathOf('../dist/cloudtick.js');

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Times cases in turn with the yardstick, so that a noisy machine disturbs both alike. */
export class Bench {
  constructor({ yardstick, match, repeats, seed }) {
    Object.assign(this, { yardstick, match, repeats, seed });
    this.folder = pathOf(`../.cache/bench/seed-${seed}`);
    mkdirSync(this.folder, { recursive: true });
  }

  /** The path of an input, made whole or in pieces from a seeded source the first time that it is asked for. */
  input(name, make) {
    const file = join(this.folder, name);
    if (existsSync(file)) return file;
    const made = make(randomSource(this.seed));
    writeFileSync(`${file}.partial`, '');
    for (const piece of made.next ? made : [made]) appendFileSync(`${file}.partial`, piece);
    renameSync(`${file}.partial`, file);
    return file;
  }

  /** A week of tasks that keep `hosts` hosts of 32 cores 85% busy. */
  tasks(tasks, hosts) {
    return this.input(`tasks-${tasks}-${hosts}.csv`, (random) => taskPieces(random, { tasks, cores: 32 * hosts }));
  }

  traffic(days, stepSeconds) {
    return this.input(`traffic-${days}-${stepSeconds}.csv`, (random) =>
      trafficTable(random, { days, stepSeconds, mean: 5000 }),
    );
  }

  scenario(name, scenario) {
    const file = join(this.folder, `${name}.json`);
    writeFileSync(file, JSON.stringify(scenario));
    return file;
  }

  /** Runs node on `args` once, as a whole process. */
  async node(args) {
    const startedAt = performance.now();
    const child = spawn(process.execPath, ['-r', pathOf('peak-memory.cjs'), ...args], {
      cwd: this.folder,
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const [[status], stdout, stderr, peakKib] = await Promise.all([
      once(child, 'close'),
      ...child.stdio.slice(1).map(text),
    ]);
    const seconds = (performance.now() - startedAt) / 1000;
    if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}:\n${stderr}`);
    rmSync(join(this.folder, 'runs'), { recursive: true, force: true });
    return { seconds, stdout, peakMib: Math.round(peakKib / 1024) };
  }

  cloudtick(args) {
    return this.node([BIN, ...args]);
  }

  wants(name) {
    return name.includes(this.match);
  }

  /**
   * Prints one case's median. `work` resolves to `{ seconds }`. The ratio is to the yardstick, or to
   * `against`: `{ unit, work }`.
   */
  async measure(name, work, { target, against = this.againstYardstick() } = {}) {
    if (!this.wants(name)) return undefined;
    const runs = [];
    const references = [];
    for (let repeat = 0; repeat < this.repeats; repeat++) {
      references.push((await against?.work())?.seconds);
      runs.push(await work());
    }
    const seconds = median(runs.map((run) => run.seconds));
    const time = seconds < 0.01 ? `${(1000 * seconds).toPrecision(3)} ms` : `${seconds.toFixed(2)} s`;
    const ratio = against ? `${(seconds / median(references)).toFixed(2)} ${against.unit}` : '';
    console.log(`| ${name} | ${time} | ${ratio} | ${target ?? ''} | ${median(runs.map((run) => run.peakMib)) ?? ''} |`);
    return seconds;
  }

  /** Measures a command line. `args` is a function, so that inputs are made only for cases that run. */
  command(name, args, options) {
    return this.measure(name, () => this.cloudtick(args()), options);
  }

  againstYardstick() {
    return this.yardstick && { unit: 'Y', work: () => this.node([this.yardstick, this.tasks(2_500_000, 1000), '870']) };
  }
}
