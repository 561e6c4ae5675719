import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ScenarioInput, ScenarioSource } from '@cloudtick/scenario';
import type { Catalog } from '../catalog.ts';
import { prepareRun } from '../prepare/prepare.ts';
import { checkWatches, type LiveScenario } from './checks.ts';
import { type Connection, warmUpSamples } from './connection.ts';
import { RECORDING, seriesText } from './recording.ts';

/**
 * Turns a live scenario into an ordinary one for each service, with every default filled in. They are
 * checked as for any run, so errors name the user's lines. No address or credential is left in them.
 */
export async function ordinaryScenarios(
  live: ScenarioSource,
  { services }: LiveScenario,
  connections: Connection[],
  catalog: Catalog,
): Promise<{ scenarios: ScenarioInput[]; assumptions: string[] }> {
  const folder = await mkdtemp(join(tmpdir(), 'cloudtick-live-'));
  try {
    let source = live;
    const replace = (key: string, value?: unknown) => {
      source = source.with(key, value, live.name);
    };
    for (const key of ['jobs', 'datacenters', 'scheduler', 'duration', 'measureFrom']) replace(key);
    for (const [index, { demand, metricDelay }] of services.entries()) {
      const series = join(folder, `${index}.csv`);
      await writeFile(series, seriesText(warmUpSamples(connections[index])));
      // Checked in the user's own unit, so that a capacity in millicores is caught.
      const reading = demand.unit === 'millicores' ? { unit: demand.unit, scale: 1000 } : { unit: unitOf(demand.unit) };
      replace(`services.${index}.demand`, { series, ...reading });
      for (const key of ['provider', 'datacenter']) replace(`services.${index}.${key}`);
      // Real metrics are late already.
      if (metricDelay === undefined) replace(`services.${index}.metricDelay`, '0s');
    }
    const run = await prepareRun(source, { catalog });
    for (const [index, target] of run.setup.spec.targets.entries()) checkWatches(live, index, target, catalog);
    const { scenario, provenance } = await run.describe();
    const { version, seed, tick, predictor, services: resolved = [] } = scenario as ScenarioInput;
    const scenarios = resolved.map((service) => {
      const demand = { series: RECORDING.demand, unit: unitOf(service.demand.unit) };
      return { version, seed, tick, services: [{ ...service, demand }], predictor };
    });
    // The others are about the simulated datacenter.
    const assumptions = provenance.assumptions.filter((fact) =>
      services.some(({ name }) => fact.startsWith(`${name}: `)),
    );
    return { scenarios, assumptions };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function unitOf(given = 'rps'): 'cores' | 'rps' {
  return given.endsWith('cores') ? 'cores' : 'rps';
}
