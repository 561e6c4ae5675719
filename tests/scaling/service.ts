import { seriesTable } from '../support/scratch.ts';
import { simulate } from '../support/simulate.ts';

export const times = (count, value) => Array(count).fill(value);

/** Runs one service on a load given minute by minute. `actions` are [seconds, replicas]. */
export async function scale(load, service, files = {}, scenario = {}) {
  const web = {
    name: 'web',
    demand: { series: 'load.csv', unit: 'rps' },
    replica: { capacity: 10, startup: '0s' },
    ...service,
  };
  const result = await simulate({ services: [web], ...scenario }, { 'load.csv': seriesTable(load), ...files });
  const actions = result.decisions
    .filter(({ from, to }) => from !== to)
    .map(({ timeSeconds, to }) => [timeSeconds, to]);
  return {
    ...result,
    actions,
    reasons: result.decisions.map(({ reason }) => reason),
    figures: result.summary.services[0],
  };
}
