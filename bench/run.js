// npm run bench -- [--yardstick FILE] [--only SUITE,...] [--match TEXT] [--repeats N] [--seed N]
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Bench } from './harness.js';

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: { yardstick: text(), only: text(), match: text(''), repeats: text('5'), seed: text('1') },
});
const bench = new Bench({
  yardstick: values.yardstick && resolve(values.yardstick),
  match: values.match,
  repeats: Number(values.repeats),
  seed: Number(values.seed),
});
const suites =
  values.only?.split(',') ?? readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace('.js', ''));
for (const name of suites) {
  const { default: suite } = await import(`./suites/${name}.js`);
  console.log(`\n### ${name}\n\n| Case | Time | Ratio | Target | Peak MiB |\n|---|--:|--:|--:|--:|`);
  await suite(bench);
}
