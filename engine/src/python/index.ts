import { readFileSync } from 'node:fs';
import { InputError, RunError, type State } from '@cloudtick/kernel';
import type { ForecastingContext } from '@cloudtick/predictor';
import type { OfferedPolicies, OfferedPolicy } from '@cloudtick/protocol/plugin';
import type { ScalingContext } from '@cloudtick/scaler';
import type { SchedulingContext } from '@cloudtick/scheduler';
import { type PluginParts, partsOf } from '../plugins/parts.ts';
import { PythonChild } from './child.ts';
import { createInstance } from './instance.ts';
import { pythonForecaster, pythonScaler, scalerFacts } from './policies.ts';
import { pythonScheduler } from './scheduler.ts';

/** The policies of a Python file, as definitions like any other. One child serves all of this thread's runs. */
export function loadPythonPlugin(path: string): PluginParts {
  const source = readFileSync(path);
  let child = new PythonChild(path);
  const load = () => child.call(0, { $case: 'load', value: { path, source } })?.value as OfferedPolicies;

  function definitionOf({ kind, name, description, defaultsJson, wantsForecast }: OfferedPolicy): object {
    const instance = (params: object, facts: object, state: State) => {
      // A crash costs the runs that were under way, and not those after them.
      if (!child.isAlive) {
        child = new PythonChild(path);
        load();
      }
      return createInstance(
        child,
        { kind, name, paramsJson: JSON.stringify(params), factsJson: JSON.stringify(facts) },
        state,
      );
    };
    const create = {
      scaler: (params: object, context: ScalingContext) =>
        pythonScaler(instance(params, scalerFacts(context), context.state)),
      forecaster: (params: object, { horizon, state }: ForecastingContext) =>
        pythonForecaster(instance(params, { horizon }, state)),
      scheduler: (params: object, context: SchedulingContext) =>
        pythonScheduler(instance(params, {}, context.state), context),
    }[kind];
    const horizonMs = (_: object, { startupMs, tickMs }: { startupMs: number; tickMs: number }) => startupMs + tickMs;
    return {
      name,
      description: description || undefined,
      params: JSON.parse(defaultsJson),
      create,
      ...(wantsForecast && { horizonMs }),
    };
  }

  try {
    const exported: Record<string, object[]> = {};
    for (const policy of load().policies)
      exported[policy.kind] = [...(exported[policy.kind] ?? []), definitionOf(policy)];
    if (Object.keys(exported).length > 0) return partsOf(exported, path);
    throw new InputError(
      path,
      'marks no function',
      'Put @scaler, @forecaster or @scheduler, from cloudtick, above one.',
    );
  } catch (cause) {
    child.close();
    throw cause instanceof RunError
      ? new InputError(path, `could not be loaded: ${cause.message.slice(path.length + 2)}`)
      : cause;
  }
}
