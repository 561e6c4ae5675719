import { formatNumber, formatSeconds } from '@cloudtick/results/browser';
import { useSignal } from '@preact/signals';
import { useEffect, useRef } from 'preact/hooks';
import type { Entry, ResultDetail, View } from '../../answers.ts';
import { ask, useAnswer } from '../ask.ts';
import { Field } from '../form/field.tsx';
import { labelOf } from '../form/schema.ts';
import { Fault } from '../parts/fault.tsx';
import { WHOLE } from '../parts/figure.tsx';
import { Command, Heading, Waiting } from '../parts/frame.tsx';
import { Icon } from '../parts/icon.tsx';
import { Sections } from '../parts/sections.tsx';
import { KIND_NAMES } from '../parts/sidebar.tsx';
import { address, complain, entries, go, resultUrl } from '../state.ts';
import { fileUrl, NextSteps } from './next-steps.tsx';

/** The tabs whose detail depends on what is in view. */
const ZOOMED_TABS = ['scaling', 'scheduling'];

/** A page with more sections than this gets a way to jump to each. */
const FEW_SECTIONS = 4;

export function ResultView({ id }: { id: string }) {
  const live = entries.value.get(id);
  const { answer: detail, error } = useAnswer<ResultDetail>(`results/${encodeURIComponent(id)}`, {
    version: live?.state,
  });
  const entry = live ?? detail;
  if (error) return <Fault error={error} />;
  if (!entry) return null;
  if (entry.state === 'done' || entry.progress?.view) return <Finished entry={entry} detail={detail} />;
  const isOver = entry.state === 'failed' || entry.state === 'cancelled';
  return (
    <>
      <Heading kicker={KIND_NAMES[entry.kind]} title={entry.name} subtitle={labelOf(entry.state)}>
        {isOver ? detail && <NextSteps {...detail} state={entry.state} /> : <Controls {...entry} />}
      </Heading>
      {entry.error && <Fault error={entry.error} />}
      {entry.state === 'cancelled' && <p class="waiting">This was cancelled before it had a result.</p>}
      {!isOver && <UnderWay {...entry} />}
    </>
  );
}

function Controls({ id, kind, state }: Entry) {
  const send = (control: string) => ask(`results/${encodeURIComponent(id)}/${control}`, {}).catch(complain);
  const isPaused = state === 'paused';
  return (
    <>
      {kind === 'run' && state !== 'queued' && (
        <button type="button" onClick={() => send(isPaused ? 'resume' : 'pause')}>
          <Icon name={isPaused ? 'run' : 'pause'} /> {isPaused ? 'Resume' : 'Pause'}
        </button>
      )}
      <button type="button" onClick={() => send('cancel')}>
        <Icon name="close" /> Cancel
      </button>
    </>
  );
}

function UnderWay({ state, progress: { share, facts, charts } = {} }: Entry) {
  return (
    <>
      <div class="progress">
        {share === undefined ? <progress aria-label="Progress" /> : <progress aria-label="Progress" value={share} />}
        {share !== undefined && <b>{Math.floor(100 * share)}%</b>}
      </div>
      {facts ? (
        <Sections sections={[{ title: 'So far', facts, charts }]} />
      ) : (
        <Waiting>{state === 'queued' ? 'Waiting for other runs to finish' : 'Working'}</Waiting>
      )}
    </>
  );
}

function Finished({ entry, detail }: { entry: Entry; detail?: ResultDetail }) {
  const { id, kind, name, tookMs, state, progress } = entry;
  const { searchParams } = address.value;
  const tab = searchParams.get('tab') ?? (kind === 'report' ? 'files' : 'overview');
  const subject = searchParams.get('subject') ?? '';
  const zoom = useSignal(WHOLE);
  const { start, end } = ZOOMED_TABS.includes(tab) ? zoom.value : WHOLE;
  const waitsForTasks = useSignal(false);
  const query = new URLSearchParams({
    tab: tab === 'files' ? 'overview' : tab,
    subject,
    start: start.toFixed(6),
    end: end.toFixed(6),
    hurry: String(!waitsForTasks.value),
  });
  const path = kind === 'report' ? undefined : `results/${encodeURIComponent(id)}/view?${query}`;
  const shownTab = useSignal(tab);
  const { answer, error, isStale } = useAnswer<View>(state === 'done' ? path : undefined, {
    delayMs: shownTab.peek() === tab ? 200 : 0,
  });
  useEffect(() => {
    if (answer?.isPartial) waitsForTasks.value = true;
  }, [answer]);
  const early = useRef<View>(undefined);
  early.current ??= progress?.view;
  const view = answer ?? early.current;
  if (!isStale || state !== 'done') shownTab.value = tab;
  const tabs = [...(view?.tabs ?? (path ? ['overview'] : [])), 'files'];
  const took =
    state !== 'done' ? 'writing the files' : tookMs === undefined ? [] : `took ${formatSeconds(tookMs / 1000)}`;
  const body = () => {
    if (tab === 'files') return detail && <Files {...detail} />;
    if (error && !isStale) return <Fault error={error} />;
    if (!view || shownTab.peek() !== tab) return <Waiting>Drawing the charts</Waiting>;
    return (
      <>
        {view.isPartial && <Waiting>Repeating the run, to follow each of its tasks</Waiting>}
        <Sections key={tab} sections={view.sections} zoom={zoom} />
      </>
    );
  };
  return (
    <>
      <Heading kicker={KIND_NAMES[kind]} title={name} subtitle={[view?.subtitle ?? [], took].flat().join(', ')}>
        {state !== 'done' && <Controls {...entry} />}
        {detail?.state === 'done' && <NextSteps {...detail} />}
      </Heading>
      <dl class="headlines">
        {view?.headlines?.map(([label, value, note]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
            <dd class="faint">{note}</dd>
          </div>
        ))}
      </dl>
      <nav class="tabs" aria-label="Views">
        {tabs.map((each) => (
          <a key={each} href={`${resultUrl(id)}?tab=${each}`} aria-current={each === tab ? 'page' : undefined}>
            {labelOf(each)}
          </a>
        ))}
        {view && !view.tabs && tab !== 'files' && view.sections.length > FEW_SECTIONS && (
          <div class="additions jumps">
            {view.sections.map(
              ({ title, charts, table }, at) =>
                (charts?.length || table) && (
                  <button
                    key={at}
                    type="button"
                    class="chip"
                    onClick={() => document.getElementById(`section-${at}`)?.scrollIntoView()}
                  >
                    {title.replace(/:.*/, '')}
                  </button>
                ),
            )}
          </div>
        )}
        {view?.subjects && view.subjects.length > 1 && (
          <Field
            name="subject"
            label="Show"
            shape={{ enum: view.subjects, default: view.subjects[0] }}
            value={subject || undefined}
            onChange={(next) => go(`?${new URLSearchParams({ tab, subject: String(next) })}`)}
          />
        )}
      </nav>
      {body()}
    </>
  );
}

function Files({ id, files, command }: ResultDetail) {
  const sizeOf = (bytes: number) =>
    bytes < 1e3 ? `${bytes} B` : bytes < 1e6 ? `${formatNumber(bytes / 1e3)} kB` : `${formatNumber(bytes / 1e6)} MB`;
  return (
    <>
      <section class="card">
        <h2>In runs/{id}</h2>
        <ul>
          {files.map(({ name, bytes }) => (
            <li key={name}>
              <a class="file" href={fileUrl(id, name)} download={name}>
                <Icon name="download" /> <span>{name}</span> <small>{sizeOf(bytes)}</small>
              </a>
            </li>
          ))}
        </ul>
      </section>
      {command && (
        <section class="card">
          <h2>The same on the command line</h2>
          <Command line={command} />
        </section>
      )}
    </>
  );
}
