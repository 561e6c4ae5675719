// Writes the synthetic data of examples/shop.yaml: node scripts/make-shop-data.js
import { writeFileSync } from 'node:fs';
import { randomSource, taskTable, trafficTable } from '../bench/inputs.js';

writeFileSync('examples/shop-traffic.csv', trafficTable(randomSource(1), { days: 7, stepSeconds: 300, mean: 700 }));
writeFileSync('examples/shop-jobs.csv', taskTable(randomSource(2), { tasks: 2000, cores: 140, days: 6.5 }));
