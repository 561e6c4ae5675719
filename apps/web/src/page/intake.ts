import { signal } from '@preact/signals';
import type { Inspection } from '../answers.ts';
import type { Draft } from '../requests.ts';
import { ask } from './ask.ts';
import { address, complain, edit, go, manifest, upload } from './state.ts';

/** What is being uploaded or read just now. */
export const busyWith = signal<string>();

export function dataUrl(path: string): string {
  return `/data?${new URLSearchParams({ path })}`;
}

export function openScenario(path: string): Promise<void> {
  return ask<Draft>('open', { path }).then((opened) => edit(opened), complain);
}

/** Uploads files, and goes where the most telling of them leads. */
export async function takeFiles(chosen: File[]): Promise<void> {
  const paths: string[] = [];
  try {
    for (const file of chosen) {
      busyWith.value = `Uploading ${file.name}`;
      paths.push(await upload(file.name, file));
    }
    await openFiles(paths);
  } catch (error) {
    complain(error as Parameters<typeof complain>[0]);
  }
  busyWith.value = undefined;
}

export async function openFiles(paths: string[]): Promise<void> {
  const found = await Promise.all(
    paths.map(async (path) => ({ path, ...(await ask<Pick<Inspection, 'kind' | 'policy'>>('recognise', { path })) })),
  );
  for (const { path, policy } of found) if (policy) manifest.value = { path, policy };
  const scenario = found.find(({ kind }) => kind === 'scenario');
  const data = found.find(({ policy }) => !policy);
  if (scenario) await openScenario(scenario.path);
  else if (data) go(dataUrl(data.path));
  // A manifest alone waits for the traffic that it is to scale.
  else if (address.value.pathname !== '/data') go('/');
}
