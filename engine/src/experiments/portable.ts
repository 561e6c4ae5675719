// What crosses to another thread or process, as plain data.
import { InputError, RunError } from '@cloudtick/kernel';
import { ScenarioSource } from '@cloudtick/scenario';

/** A scenario without its line numbers, so check it before it leaves. */
export interface PortableScenario {
  data: unknown;
  name: string;
  folder: string;
}

export function portableScenario(source: ScenarioSource): PortableScenario {
  return { data: source.data, name: source.name, folder: source.resolvePath('.') };
}

export function restoreScenario({ data, name, folder }: PortableScenario): ScenarioSource {
  return new ScenarioSource(data, name, folder);
}

export type PortableError =
  | { kind: 'input'; place: string; problem: string; mend?: string }
  | { kind: 'run' | 'fault'; message: string; stack?: string };

export function portableError(cause: unknown): PortableError {
  if (cause instanceof InputError)
    return { kind: 'input', place: cause.place, problem: cause.problem, mend: cause.mend };
  const { message, stack } = cause instanceof Error ? cause : new Error(String(cause));
  return { kind: cause instanceof RunError ? 'run' : 'fault', message, stack };
}

export function restoreError(error: PortableError): Error {
  if (error.kind === 'input') return new InputError(error.place, error.problem, error.mend);
  return Object.assign(new (error.kind === 'run' ? RunError : Error)(error.message), { stack: error.stack });
}
