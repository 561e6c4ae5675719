import type { ErrorData } from '@cloudtick/kernel';
import type { Scheme } from '@cloudtick/results/browser';
import { computed, effect, signal } from '@preact/signals';
import type { Entry, Setup } from '../answers.ts';
import type { Draft, WorkRequest } from '../requests.ts';
import { ask } from './ask.ts';

type Launch = Record<string, unknown>;

/** A signal that outlives a reload. */
function kept<Value>(storage: Storage, key: string, initial: Value) {
  const value = signal<Value>(JSON.parse(storage.getItem(key) ?? 'null') ?? initial);
  effect(() => storage.setItem(key, JSON.stringify(value.value ?? null)));
  return value;
}

export const address = signal(new URL(location.href));
export const setup = signal<Setup>();
export const entries = signal(new Map<string, Entry>());
export const files = signal<string[]>([]);
/** A failure that belongs to no field. */
export const trouble = signal<ErrorData>();
export const draft = kept<Draft | undefined>(sessionStorage, 'draft', undefined);
/** What is to be done with the draft: the parts of a WorkRequest that have been chosen so far. */
export const launch = kept<Launch>(sessionStorage, 'launch', {});
/** The autoscaler manifest that was uploaded last. */
export const manifest = kept<{ path: string; policy: string } | undefined>(sessionStorage, 'manifest', undefined);
export const chosenScheme = kept<Scheme | undefined>(localStorage, 'scheme', undefined);

const darkness = matchMedia('(prefers-color-scheme: dark)');
const systemIsDark = signal(darkness.matches);
export const scheme = computed(() => chosenScheme.value ?? (systemIsDark.value ? 'dark' : 'light'));

export function go(url: string): void {
  const isNewPage = new URL(url, location.href).pathname !== location.pathname;
  history.pushState(null, '', url);
  address.value = new URL(location.href);
  trouble.value = undefined;
  if (!isNewPage) return;
  scrollTo(0, 0);
  document.querySelector('main')?.focus({ preventScroll: true });
}

export function complain(error: ErrorData): void {
  trouble.value = error;
}

export function resultUrl(id: string): string {
  return `/runs/${encodeURIComponent(id)}`;
}

export function edit(next: Draft, chosen: Launch = {}): void {
  draft.value = next;
  launch.value = chosen;
  go('/edit');
}

export function start(request: WorkRequest): Promise<void> {
  return ask<Entry>('results', request).then(({ id }) => go(resultUrl(id)), complain);
}

export async function upload(name: string, content: Blob): Promise<string> {
  const limit = setup.value?.maxUploadBytes ?? 0;
  if (content.size > limit) {
    const mend = 'Copy it into the workspace, or raise --max-upload.';
    throw { kind: 'run', message: `${name} is past the limit of ${limit / 1e6} MB for an upload. ${mend}` };
  }
  const { path } = await ask<{ path: string }>(`uploads/${encodeURIComponent(name)}`, content);
  files.value = [...new Set([path, ...files.value])];
  return path;
}

/** Keeps the signals above in step with the browser and the server. */
export function follow(): void {
  addEventListener('popstate', () => {
    address.value = new URL(location.href);
  });
  darkness.addEventListener('change', ({ matches }) => {
    systemIsDark.value = matches;
  });
  effect(() => {
    document.documentElement.dataset.scheme = scheme.value;
  });
  let events: EventSource | undefined;
  // A browser allows six connections to a server, so tabs in the background give theirs up.
  const listen = () => {
    events?.close();
    if (document.hidden) return;
    events = new EventSource('/api/events');
    const heard = new Map<string, Entry>();
    const catchUp = async () => {
      heard.clear();
      const [listed, paths] = await Promise.all([ask<Entry[]>('results'), ask<string[]>('files')]);
      entries.value = new Map([...listed.map((entry) => [entry.id, entry] as const), ...heard]);
      files.value = paths;
    };
    events.onopen = () => catchUp().catch(complain);
    events.onmessage = ({ data }) => {
      const entry: Entry = JSON.parse(data);
      heard.set(entry.id, entry);
      entries.value = new Map(entries.value).set(entry.id, entry);
    };
  };
  document.addEventListener('visibilitychange', listen);
  listen();
}
