// CLOUDTICK_DATA=FOLDER node bench/waste.js [--held-out]: what `predictive` wastes, as a ratio to the best-tuned HPA.
import { parseArgs } from 'node:util';
import { simulate } from 'cloudtick';
import { furtherSeries } from './held-out.js';
import { geometricMean, LIMIT, scoredSeries } from './scaling-protocol.js';

const TRIES = 6;
const MOST_TRIES = 12;
/** The lower bound is never overloaded, so a ratio can be near 0 or below, and would decide a mean by itself. */
const LEAST_HELD_OUT_RATIO = 0.1;

/** The run at `risk: 0.01`, and the cheapest that keeps the limit, if any does. */
async function tryRisks(scenario) {
  const tried = [];
  const kept = () => tried.filter(({ overloadedShare }) => overloadedShare <= LIMIT);
  for (let risk = LIMIT; tried.length < (kept().length > 0 ? TRIES : MOST_TRIES); ) {
    const [service] = (await simulate(scenario({ policy: 'predictive', risk }))).summary.services;
    tried.push({ risk, ...service });
    // Aims a little under the limit, because the overloaded share is not smooth in the risk.
    const factor = Math.min(tried.length < TRIES ? 3 : 0.5, (0.98 * LIMIT) / service.overloadedShare);
    risk = Math.min(0.5, Number((risk * factor).toPrecision(3)));
  }
  return { first: tried[0], best: kept().sort((a, b) => a.replicaHours - b.replicaHours)[0] };
}

const isHeldOut = parseArgs({ options: { 'held-out': { type: 'boolean' } } }).values['held-out'];
const folder = process.env.CLOUDTICK_DATA;
for (const [group, members] of Object.entries(isHeldOut ? furtherSeries(folder) : { Series: scoredSeries(folder) })) {
  const ratios = [];
  console.log(
    `| ${group} | Overloaded at \`risk: 0.01\` | Cheapest \`risk\` within 1% | Waste ratio |\n|---|--:|--:|--:|`,
  );
  for (const { name, scenario, wasteRatio } of members) {
    const { first, best } = await tryRisks(scenario);
    ratios.push(Math.max(isHeldOut ? LEAST_HELD_OUT_RATIO : 0, best ? wasteRatio(best.replicaHours) : Infinity));
    const overloaded = `${(100 * first.overloadedShare).toFixed(2)}%`;
    console.log(`| ${name} | ${overloaded} | ${best?.risk ?? 'none'} | ${ratios.at(-1).toFixed(2)} |`);
  }
  console.log(`| **Geometric mean** | | | **${geometricMean(ratios).toFixed(2)}** |\n`);
}
