// Prints the seconds that a fresh process takes to bin a table and fit 100 trees, and the error left. See fit.py.
import { readFileSync } from 'node:fs';
import { binFeatures } from '../../services/predictor/src/boosting/bins.ts';
import { boost } from '../../services/predictor/src/boosting/boost.ts';
import { squaredLoss } from '../../services/predictor/src/boosting/loss.ts';

const rows: number[][] = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const inputs = Float32Array.from(rows.flatMap((row) => row.slice(1)));
const targets = Float64Array.from(rows, (row) => row[0]);
const startedAt = performance.now();
const table = binFeatures(inputs, rows[0].length - 1, 256);
const { residuals } = boost(table, targets, {
  loss: squaredLoss,
  trees: 100,
  depth: 6,
  rate: 0.1,
  lambda: 1,
  leastLeafRows: 1,
});
const seconds = (performance.now() - startedAt) / 1000;
console.log(JSON.stringify({ seconds, mse: residuals.reduce((sum, error) => sum + error * error, 0) / rows.length }));
