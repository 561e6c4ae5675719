import type { ErrorData } from '@cloudtick/kernel';
import { useMemo } from 'preact/hooks';
import type { Setup } from '../../answers.ts';
import type { Draft } from '../../requests.ts';
import { useAnswer } from '../ask.ts';
import { Fields } from '../form/group.tsx';
import type { Path, Shape } from '../form/schema.ts';
import { dataOf, withValue } from '../form/yaml-text.ts';
import { Fault, lineOf } from '../parts/fault.tsx';
import { useTitle } from '../parts/frame.tsx';
import { Icon } from '../parts/icon.tsx';
import { TextEditor } from '../parts/text-editor.tsx';
import { save } from '../saving.ts';
import { draft } from '../state.ts';
import { Launcher } from './launcher.tsx';

/** The form and the YAML are two views of one text. */
export function EditorView({ current, setup }: { current: Draft; setup: Setup }) {
  const { name, text } = current;
  useTitle(name);
  const shape = setup.schemas.scenario as Shape;
  const data = useMemo(() => dataOf(text), [text]);
  const named = { name: name.trim() || 'scenario', text };
  const checked = useAnswer<{ error?: ErrorData }>('check', { body: named, delayMs: 250 });
  const error = checked.error ?? checked.answer?.error;
  const isHere = error?.kind === 'input' && error.place.startsWith(`${named.name}.yaml`);
  const revise = (change: Partial<Draft>) => {
    draft.value = { ...(draft.value as Draft), ...change };
  };
  const onChange = (path: Path, value: unknown) =>
    revise({ text: withValue((draft.value as Draft).text, path, value) });
  return (
    <>
      <header class="heading">
        <div>
          <p class="kicker">Scenario</p>
          <input
            class="name"
            type="text"
            aria-label="Name of the scenario"
            maxLength={100}
            value={name}
            onInput={({ currentTarget }) => revise({ name: currentTarget.value })}
          />
        </div>
      </header>
      <div class="editor">
        <div class="form">
          {data ? (
            <Fields shape={shape} value={data} path={[]} error={error} onChange={onChange} />
          ) : (
            <p class="waiting">The form comes back as soon as the YAML is valid.</p>
          )}
        </div>
        <div class="beside">
          <Launcher draft={named} data={data ?? {}} shape={shape} isReady={checked.isStale || !error} />
          <section class="card yaml">
            <header>
              <h2>YAML</h2>
              <span class="verdict" role="status">
                {!checked.isStale && !error && (
                  <>
                    <Icon name="check" /> Ready to run
                  </>
                )}
              </span>
              <button type="button" class="quiet" onClick={() => save(`${named.name}.yaml`, new Blob([text]))}>
                <Icon name="download" /> Save
              </button>
            </header>
            {error && <Fault error={error} />}
            <TextEditor
              label="Scenario as YAML"
              text={text}
              isYaml
              faultLine={isHere ? lineOf(error) : undefined}
              onInput={(next) => revise({ text: next })}
            />
          </section>
        </div>
      </div>
    </>
  );
}
