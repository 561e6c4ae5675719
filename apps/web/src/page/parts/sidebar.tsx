import { useSignal, useSignalEffect } from '@preact/signals';
import type { Entry } from '../../answers.ts';
import { address, chosenScheme, draft, entries, resultUrl, scheme, setup } from '../state.ts';
import { Icon, IconButton } from './icon.tsx';

const SHOWN_AT_FIRST = 50;
const WHEN = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });

export const KIND_NAMES: Record<Entry['kind'], string> = {
  run: 'Run',
  compare: 'Comparison',
  sweep: 'Sweep',
  tune: 'Tuning',
  forecast: 'Forecast',
  generate: 'Workload',
  validate: 'Validation',
  report: 'Report',
};

export function Sidebar() {
  const isOpen = useSignal(false);
  const shown = useSignal(SHOWN_AT_FIRST);
  const picked = useSignal<string[]>([]);
  useSignalEffect(() => {
    if (address.value) isOpen.value = false;
  });
  const all = [...entries.value.values()].sort((a, b) => b.startedMs - a.startedMs);
  const comparable = all.filter(({ kind, state }) => kind === 'run' && state === 'done');
  const pick = (id: string) => {
    picked.value = picked.value.includes(id) ? picked.value.filter((other) => other !== id) : [...picked.value, id];
  };
  const other = scheme.value === 'dark' ? 'light' : 'dark';
  return (
    <aside class={isOpen.value ? 'sidebar open' : 'sidebar'}>
      <div class="brand">
        <a href="/">
          <img src="/ui-icon.svg" alt="" /> Cloudtick
        </a>
        <IconButton
          name={other === 'dark' ? 'moon' : 'sun'}
          label={`Use the ${other} theme`}
          onClick={() => (chosenScheme.value = other)}
        />
        <span class="narrow-only">
          <IconButton
            name={isOpen.value ? 'close' : 'menu'}
            label="Results"
            onClick={() => (isOpen.value = !isOpen.value)}
          />
        </span>
      </div>
      <nav aria-label="Results">
        <a class="button" href="/">
          <Icon name="plus" /> New simulation
        </a>
        {draft.value && (
          <div class="entry">
            <a href="/edit" aria-current={address.value.pathname === '/edit' ? 'page' : undefined}>
              <Icon name="edit" />
              <b>{draft.value.name}</b>
              <small>Scenario being edited</small>
            </a>
          </div>
        )}
        <h2>Results</h2>
        {all.length === 0 && (
          <p class="faint">Nothing yet. What you run here or on the command line is kept under runs/.</p>
        )}
        <ul>
          {all.slice(0, shown.value).map((entry) => (
            <li key={entry.id} class="entry">
              <EntryLink entry={entry} />
              {comparable.length > 1 && comparable.includes(entry) && (
                <input
                  type="checkbox"
                  title="Pick for side by side"
                  aria-label={`Pick ${entry.name} for side by side`}
                  checked={picked.value.includes(entry.id)}
                  onChange={() => pick(entry.id)}
                />
              )}
            </li>
          ))}
          {all.length > shown.value && (
            <li>
              <button type="button" class="quiet" onClick={() => (shown.value *= 2)}>
                Show older results
              </button>
            </li>
          )}
        </ul>
        {picked.value.length === 1 && <p class="faint">Pick another run to see them side by side.</p>}
        {picked.value.length > 1 && (
          <a
            class="button primary"
            href={`/side-by-side?${new URLSearchParams(picked.value.map((id) => ['run', id]))}`}
          >
            <Icon name="compare" /> {picked.value.length} runs side by side
          </a>
        )}
        <footer title={setup.value?.workspace}>
          {setup.value &&
            `Version ${setup.value.version}, ${setup.value.onCluster ? 'on a cluster' : 'on this machine'}`}
        </footer>
      </nav>
    </aside>
  );
}

function EntryLink({ entry: { id, name, kind, state, startedMs, progress } }: { entry: Entry }) {
  const share = progress?.share === undefined ? '' : ` ${Math.floor(100 * progress.share)}%`;
  return (
    <a class={state} href={resultUrl(id)} aria-current={address.value.pathname === resultUrl(id) ? 'page' : undefined}>
      {state === 'running' ? (
        <span class="spinner" />
      ) : (
        <Icon name={state === 'failed' ? 'warning' : kind === 'report' ? 'file' : kind} />
      )}
      <b>{name}</b>
      <small>
        {KIND_NAMES[kind]} · {state === 'done' ? WHEN.format(startedMs) : state + share}
      </small>
    </a>
  );
}
