// The script of the web page.
import { rehearse } from '@cloudtick/results/browser';
import { useSignal } from '@preact/signals';
import { render } from 'preact';
import type { Setup } from '../answers.ts';
import { ask } from './ask.ts';
import { busyWith, takeFiles } from './intake.ts';
import { Fault } from './parts/fault.tsx';
import { Icon, IconButton } from './parts/icon.tsx';
import { Sidebar } from './parts/sidebar.tsx';
import { address, complain, draft, follow, go, setup, trouble } from './state.ts';
import { DataFileView } from './views/data.tsx';
import { EditorView } from './views/editor.tsx';
import { ResultView } from './views/result.tsx';
import { SideBySideView } from './views/side-by-side.tsx';
import { StartView } from './views/start.tsx';

function CurrentView({ known }: { known: Setup }) {
  const { pathname, searchParams } = address.value;
  const [, page, id] = pathname.split('/');
  const path = searchParams.get('path');
  if (page === 'runs') return <ResultView key={id} id={decodeURIComponent(id)} />;
  if (page === 'side-by-side') return <SideBySideView ids={searchParams.getAll('run')} />;
  if (page === 'data' && path) return <DataFileView key={path} path={path} setup={known} />;
  if (page === 'edit' && draft.value) return <EditorView current={draft.value} setup={known} />;
  return <StartView setup={known} />;
}

function App() {
  const isDragging = useSignal(false);
  const onDragOver = (event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    isDragging.value = true;
  };
  const onDrop = (event: DragEvent) => {
    if (!isDragging.value) return;
    event.preventDefault();
    isDragging.value = false;
    takeFiles([...(event.dataTransfer?.files ?? [])]);
  };
  const onDragLeave = ({ relatedTarget }: DragEvent) => {
    if (!relatedTarget) isDragging.value = false;
  };
  return (
    <div class="app" {...{ onDragOver, onDrop, onDragLeave }}>
      <a class="skip" href="#main">
        Skip to the content
      </a>
      <Sidebar />
      <main id="main" tabIndex={-1}>
        {setup.value && <CurrentView known={setup.value} />}
      </main>
      {isDragging.value && (
        <div class="drop-cover">
          <Icon name="upload" /> Drop to open
        </div>
      )}
      <div class="toasts">
        {busyWith.value && (
          <p class="toast" role="status">
            <span class="spinner" /> {busyWith.value}
          </p>
        )}
        {trouble.value && (
          <div class="toast">
            <Fault error={trouble.value} />
            <IconButton name="close" label="Dismiss" onClick={() => (trouble.value = undefined)} />
          </div>
        )}
      </div>
    </div>
  );
}

document.addEventListener('click', (event) => {
  const link = (event.target as Element).closest('a');
  const href = link?.getAttribute('href');
  if (!href?.startsWith('/') || href.startsWith('/api/') || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(href);
});
follow();
render(<App />, document.body);
// Charts measure their labels once, so the font has to be there first.
Promise.all([ask<Setup>('setup'), document.fonts.load('12px Inter')]).then(([known]) => {
  setup.value = known;
  // A result's page has real charts to draw.
  if (address.value.pathname === '/') setTimeout(rehearse, 100);
}, complain);
