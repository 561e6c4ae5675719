// Seeded synthetic inputs, as the text of their files.
const DAY_S = 86_400;
const LOAD = 0.85;
const PIECE_ROWS = 10_000;

/** Uniform numbers on (0, 1), from a Lehmer generator. */
export function randomSource(seed) {
  let state = (seed * 7919 + 12_345) % 2_147_483_647;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function normal(random) {
  return Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

/**
 * Poisson arrivals of tasks with 1, 2, 4 or 8 cores and log-normal run times, which keep `cores`
 * 85% busy. `extra` maps further headings to functions of a task's cores and run time.
 */
export function* taskPieces(random, { tasks, cores, days = 7, extra = {} }) {
  const submits = new Float64Array(tasks).map(() => Math.floor(random() * days * DAY_S)).sort();
  const sizes = submits.map(() => 1 << Math.floor(4 * random()));
  const lengths = submits.map(() => Math.exp(normal(random)));
  const scale = (LOAD * cores * days * DAY_S) / lengths.reduce((sum, length, row) => sum + length * sizes[row], 0);
  yield `${['id', 'submit_s', 'runtime_s', 'cores', ...Object.keys(extra)]}\n`;
  const cells = Object.values(extra);
  for (let first = 0; first < tasks; first += PIECE_ROWS) {
    let piece = '';
    for (let row = first; row < Math.min(tasks, first + PIECE_ROWS); row++) {
      const runtime = Math.max(1, Math.round(lengths[row] * scale));
      piece += `${row},${submits[row]},${runtime},${sizes[row]}${cells.map((cell) => `,${cell(sizes[row], runtime)}`).join('')}\n`;
    }
    yield piece;
  }
}

/** The same as one string, which holds up to about 20 million tasks. */
export function taskTable(random, options) {
  return [...taskPieces(random, options)].join('');
}

/** A daily cycle that is quieter at weekends, with noise that drifts. */
export function trafficTable(random, { days, stepSeconds, mean }) {
  const mondayMs = Date.UTC(2025, 0, 6);
  let drift = 0;
  const rows = Array.from({ length: (days * DAY_S) / stepSeconds }, (_, row) => {
    const day = (row * stepSeconds) / DAY_S;
    const cycle = 1 - 0.55 * Math.cos(2 * Math.PI * (day - 0.15)) + 0.15 * Math.sin(4 * Math.PI * day);
    const weekend = 1 - 0.25 * Math.max(0, Math.sin((Math.PI * ((day % 7) - 5)) / 2)) * Number(day % 7 >= 5);
    drift = 0.9 * drift + 0.02 * normal(random);
    const time = new Date(mondayMs + row * stepSeconds * 1000).toISOString().replace('.000', '');
    return `${time},${(mean * cycle * weekend * Math.exp(drift + 0.02 * normal(random))).toFixed(1)}`;
  });
  return `timestamp,value\n${rows.join('\n')}\n`;
}
