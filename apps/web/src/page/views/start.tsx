import { useSignal } from '@preact/signals';
import type { Setup } from '../../answers.ts';
import type { Draft } from '../../requests.ts';
import { ask } from '../ask.ts';
import { Field } from '../form/field.tsx';
import { type Block, labelOf, type Shape } from '../form/schema.ts';
import { yamlOf } from '../form/yaml-text.ts';
import { openFiles, openScenario, takeFiles } from '../intake.ts';
import { FilePicker, useTitle } from '../parts/frame.tsx';
import { Icon } from '../parts/icon.tsx';
import { complain, edit, files, manifest, start } from '../state.ts';

const FILES_AT_FIRST = 12;

export function StartView({ setup }: { setup: Setup }) {
  useTitle('Start');
  const run = (path: string) => ask<Draft>('open', { path }).then((draft) => start({ kind: 'run', draft }), complain);
  return (
    <>
      <header class="hero">
        <h1>What will this policy cost, and when will it fail?</h1>
        <p>Replay your traffic or jobs under any autoscaler or scheduler, and have the answer in seconds.</p>
      </header>
      <div class="starts">
        <FilePicker class="drop-zone" multiple onPick={takeFiles}>
          <strong>{manifest.value ? 'Drop the traffic for your manifest' : 'Drop your files here'}</strong>
          <span class="faint">
            {manifest.value
              ? `${manifest.value.path} is ready, and will scale the next series that you open.`
              : 'Traffic from Prometheus, CloudWatch or any CSV, a job trace, an HPA manifest, or a scenario.'}
          </span>
          <span class="button">Choose files</span>
        </FilePicker>
        <Generator shape={(setup.schemas.scenario as Shape).properties?.jobs.properties?.generate ?? {}} />
      </div>
      <h2 class="rubric">Or start from an example</h2>
      <ul class="examples">
        {setup.examples.map(({ path, name, description, topics }) => (
          <li key={path} class="card">
            <h3>
              <button type="button" onClick={() => openScenario(path)}>
                {name}
              </button>
            </h3>
            <p>{description}</p>
            <footer>
              <ul class="chips">
                {topics.slice(0, 2).map((topic) => (
                  <li key={topic}>{topic}</li>
                ))}
              </ul>
              <button type="button" class="quiet" aria-label={`Run ${name}`} onClick={() => run(path)}>
                <Icon name="run" /> Run
              </button>
            </footer>
          </li>
        ))}
      </ul>
      <WorkspaceFiles paths={files.value.filter((path) => !setup.examples.some((example) => example.path === path))} />
    </>
  );
}

function Generator({ shape }: { shape: Shape }) {
  const sizes = useSignal<Block>({ jobs: 1000, tasksPerJob: 5, instancesPerTask: 5 });
  const draftOf = () => ({ name: 'workload', text: yamlOf({ seed: 1, jobs: { generate: sizes.value } }) });
  const onSubmit = (event: Event) => {
    event.preventDefault();
    start({ kind: 'generate', draft: draftOf() });
  };
  return (
    <form class="card generator" onSubmit={onSubmit}>
      <h2>Generate a workload</h2>
      <p class="faint">A week of jobs with priorities and dependencies.</p>
      <div class="fields">
        {Object.keys(sizes.value).map((key) => (
          <Field
            key={key}
            name={key}
            label={labelOf(key)}
            shape={{ ...shape.properties?.[key], description: undefined }}
            value={sizes.value[key]}
            onChange={(value) => (sizes.value = { ...sizes.value, [key]: value })}
          />
        ))}
      </div>
      <div class="buttons">
        <button type="submit" class="primary">
          <Icon name="generate" /> Generate
        </button>
        <button type="button" class="quiet" onClick={() => edit(draftOf(), { kind: 'generate' })}>
          All settings
        </button>
      </div>
    </form>
  );
}

function WorkspaceFiles({ paths }: { paths: string[] }) {
  const showsAll = useSignal(false);
  if (paths.length === 0) return null;
  return (
    <>
      <h2 class="rubric">In this workspace</h2>
      <div class="additions">
        {paths.slice(0, showsAll.value ? undefined : FILES_AT_FIRST).map((path) => (
          <button key={path} type="button" onClick={() => openFiles([path]).catch(complain)}>
            <Icon name="file" /> {path}
          </button>
        ))}
        {!showsAll.value && paths.length > FILES_AT_FIRST && (
          <button type="button" class="quiet" onClick={() => (showsAll.value = true)}>
            {paths.length - FILES_AT_FIRST} more
          </button>
        )}
      </div>
    </>
  );
}
