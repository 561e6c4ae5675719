// CLOUDTICK_DATA=FOLDER node bench/waste.js: what `predictive` wastes, as a ratio to the best-tuned HPA.
import { simulate } from 'cloudtick';
import { geometricMean, scoredSeries } from './scaling-protocol.js';

const LIMIT = 0.01;
const TRIES = 6;

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const ratios = [];
console.log('| Series | Overloaded at `risk: 0.01` | Cheapest `risk` within 1% | Waste ratio |\n|---|--:|--:|--:|');
for (const { name, scenario, wasteRatio } of scoredSeries(process.env.CLOUDTICK_DATA)) {
  const tried = [];
  for (let risk = LIMIT; tried.length < TRIES; ) {
    const [service] = (await simulate(scenario({ policy: 'predictive', risk }))).summary.services;
    tried.push({ risk, ...service });
    // Aims a little under the limit, because the overloaded share is not smooth in the risk.
    risk = Number((risk * Math.min(3, (0.98 * LIMIT) / service.overloadedShare)).toPrecision(3));
  }
  const [best] = tried
    .filter(({ overloadedShare }) => overloadedShare <= LIMIT)
    .sort((a, b) => a.replicaHours - b.replicaHours);
  ratios.push(wasteRatio(best.replicaHours));
  console.log(`| ${name} | ${percent(tried[0].overloadedShare)} | ${best.risk} | ${ratios.at(-1).toFixed(2)} |`);
}
console.log(`| **Geometric mean** | | | **${geometricMean(ratios).toFixed(2)}** |`);
