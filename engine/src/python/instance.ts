import type { State } from '@cloudtick/kernel';
import type { CreatePolicy, PluginCall, PluginReply } from '@cloudtick/protocol/plugin';
import type { PythonChild } from './child.ts';

/** Calls one running policy in the child. */
export type Instance = (body: PluginCall['body']) => PluginReply['body'];

/** Scalers and schedulers are never closed, so the child hears of their end once they are collected. */
const collected = new FinalizationRegistry<() => void>((forget) => forget());
let instances = 0;

export function createInstance(child: PythonChild, policy: CreatePolicy, state: State): Instance {
  const id = ++instances;
  const kept = state.keep('python', (): { saved?: Uint8Array } => ({}));
  child.call(id, { $case: 'create', value: { ...policy, saved: kept.saved } });
  // Taking a snapshot reads this property, so the state is pickled only then.
  Object.defineProperty(kept, 'saved', {
    enumerable: true,
    configurable: true,
    get: () => child.call(id, { $case: 'save', value: {} })?.value,
  });
  const instance: Instance = (body) => child.call(id, body);
  collected.register(instance, forgetter(child, id));
  return instance;
}

/** Made apart from the instance, which it must not keep alive. */
function forgetter({ ended }: PythonChild, id: number): () => void {
  return () => ended.push(id);
}
