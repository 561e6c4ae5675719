import { useSignal } from '@preact/signals';
import type { Inspection, Setup } from '../../answers.ts';
import type { DataFile } from '../../requests.ts';
import { ask, useAnswer } from '../ask.ts';
import { Field } from '../form/field.tsx';
import { type Block, labelOf, type Shape } from '../form/schema.ts';
import { yamlOf } from '../form/yaml-text.ts';
import { openFiles, takeFiles } from '../intake.ts';
import { Fault, lineOf } from '../parts/fault.tsx';
import { FilePicker, Heading, Waiting } from '../parts/frame.tsx';
import { Icon, IconButton } from '../parts/icon.tsx';
import { Sections } from '../parts/sections.tsx';
import { TextEditor } from '../parts/text-editor.tsx';
import { complain, edit, manifest, start, upload } from '../state.ts';
import { ColumnMap } from './column-map.tsx';
import { ForecastForm } from './forecast-form.tsx';

const KIND_NAMES: Record<string, string> = { series: 'Series', jobs: 'Job trace' };

const fileNameOf = (path: string) => path.split(/[/\\]/).at(-1) ?? path;
const nameOf = (path: string) => fileNameOf(path).replace(/(?<=.)\..*/, '');

/** A data file: how it was read, how to mend it if it could not be, and what to do with it. */
export function DataFileView({ path, setup }: { path: string; setup: Setup }) {
  const reading = useSignal<Block>({});
  const file = { path, reading: reading.value };
  const asked = useAnswer<Inspection>('inspect', { body: file, delayMs: 300 });
  const { kind, format, page, head, headings = [], error = asked.error } = asked.answer ?? {};
  const { series, jobs } = setup.schemas as Record<string, Shape>;
  const options =
    kind === 'series' ? series.properties : kind ? jobs.properties : { ...series.properties, ...jobs.properties };
  return (
    <>
      <Heading
        kicker={KIND_NAMES[kind ?? ''] ?? 'File'}
        title={fileNameOf(path)}
        subtitle={error ? 'This file could not be read as it is.' : page?.subtitle}
      />
      {!asked.answer && !error && <Waiting>Reading the file</Waiting>}
      <div class="editor data" hidden={!asked.answer && !error}>
        <div class="form">
          {error && <Fault error={error} />}
          {page && <Sections sections={page.sections} />}
          {head && <FileText path={path} {...head} faultLine={lineOf(error)} canMend={Boolean(error)} />}
        </div>
        <div class="beside">
          {page && kind === 'series' && <ServiceForm file={file} shape={setup.schemas.scenario as Shape} />}
          {page && kind === 'jobs' && <TraceActions file={file} canValidate={format === 'cloudygui'} />}
          {page && (kind === 'series' || kind === 'jobs') && <ForecastForm file={file} />}
          <ReadingOptions
            options={options ?? {}}
            reading={reading.value}
            headings={headings}
            hint={error?.message}
            onChange={(next) => (reading.value = next)}
          />
          {headings.length > 1 && (
            <ColumnMap
              headings={headings}
              reading={reading.value}
              isLikely={Boolean(error?.message.includes('--map'))}
              onChange={(next) => (reading.value = next)}
            />
          )}
        </div>
      </div>
    </>
  );
}

function FileText(props: NonNullable<Inspection['head']> & { path: string; faultLine?: number; canMend: boolean }) {
  const { path, text, isWhole, faultLine, canMend } = props;
  const mended = useSignal<string | undefined>(undefined);
  const isEditable = canMend && isWhole;
  const saveCopy = () =>
    upload(fileNameOf(path), new Blob([mended.value ?? text]))
      .then((copy) => openFiles([copy]))
      .catch(complain);
  return (
    <section class="card yaml">
      <header>
        <h2>{isEditable ? 'Mend it here' : 'First lines'}</h2>
        {isEditable && (
          <button type="button" class="primary" disabled={mended.value === undefined} onClick={saveCopy}>
            Save a copy and read it
          </button>
        )}
      </header>
      <TextEditor
        label="The file's text"
        text={isEditable ? (mended.value ?? text) : text.split('\n', 12).join('\n')}
        faultLine={faultLine}
        onInput={isEditable ? (next) => (mended.value = next) : undefined}
      />
    </section>
  );
}

interface ReadingProps {
  options: Record<string, Shape>;
  reading: Block;
  headings: string[];
  /** An error's text. The options that it names are shown. */
  hint?: string;
  onChange(reading: Block): void;
}

function ReadingOptions({ options, reading, headings, hint = '', onChange }: ReadingProps) {
  const showsAll = useSignal(false);
  const named = hint.replace(/-([a-z])/g, '$1').toLowerCase();
  const isNamed = (key: string) => named.includes(`-${key === 'labels' ? 'label' : key.toLowerCase()}`);
  const shown = Object.keys(options).filter(
    (key) => showsAll.value || (key in reading && key !== 'columns') || isNamed(key),
  );
  return (
    <section class="card">
      <h2>How to read it</h2>
      <div class="fields">
        {shown.map((key) => (
          <Field
            key={key}
            name={key}
            label={labelOf(key)}
            shape={options[key]}
            suggestions={/column$/i.test(key) ? headings : undefined}
            value={reading[key]}
            onChange={(value) => onChange({ ...reading, [key]: value })}
          />
        ))}
      </div>
      {!showsAll.value && (
        <div class="additions">
          <button type="button" class="quiet" onClick={() => (showsAll.value = true)}>
            Columns, time window and other options
          </button>
        </div>
      )}
    </section>
  );
}

/** Asks for the facts that a series does not give. They decide the answer, so none is guessed. */
function ServiceForm({ file: { path, reading }, shape }: { file: DataFile; shape: Shape }) {
  const facts = useSignal<Block>({});
  const { demand, replica } = shape.properties?.services.items?.properties ?? {};
  const { unit, ...rest } = facts.value;
  const onSubmit = (event: Event) => {
    event.preventDefault();
    const scaler = manifest.value
      ? { policy: manifest.value.policy, manifest: manifest.value.path }
      : { policy: 'predictive' };
    const service = { name: nameOf(path), demand: { series: path, unit, ...reading }, replica: rest, scaler };
    edit({ name: nameOf(path), text: yamlOf({ services: [service] }) });
  };
  const field = (key: string, label: string, block: Shape, isRequired: boolean) => (
    <Field
      name={key}
      label={label}
      shape={{ ...block.properties?.[key], default: undefined }}
      value={facts.value[key]}
      isRequired={isRequired}
      onChange={(value) => (facts.value = { ...facts.value, [key]: value })}
    />
  );
  return (
    <form class="card" onSubmit={onSubmit}>
      <h2>Scale a service on it</h2>
      <div class="fields">
        {field('unit', 'Unit of the values', demand, true)}
        {field('startup', 'Start-up time', replica, true)}
        {field(
          'capacity',
          'Capacity of a replica',
          replica,
          !manifest.value || ['rps', 'count', 'counter'].includes(String(unit)),
        )}
        {field('pricePerHour', 'Price per hour', replica, false)}
      </div>
      <div class="go">
        {manifest.value ? (
          <p class="attached">
            <Icon name="file" /> <span>{fileNameOf(manifest.value.path)}</span>
            <IconButton name="close" label="Leave the manifest out" onClick={() => (manifest.value = undefined)} />
          </p>
        ) : (
          <FilePicker class="button quiet" onPick={takeFiles}>
            Add an HPA manifest
          </FilePicker>
        )}
        <button type="submit" class="primary">
          Continue <Icon name="right" />
        </button>
      </div>
    </form>
  );
}

function TraceActions({ file, canValidate }: { file: DataFile; canValidate: boolean }) {
  const name = nameOf(file.path);
  const draftWith = (hosts?: object[]) => {
    const jobs = { trace: file.path, ...file.reading };
    return { name, text: yamlOf({ jobs, datacenters: hosts && [{ hosts }], scheduler: { policy: 'fifo' } }) };
  };
  const isAsking = useSignal(false);
  const proceed = async () => {
    isAsking.value = true;
    await ask<{ hosts?: object[] }>('hosts', draftWith()).then(({ hosts }) => edit(draftWith(hosts)), complain);
    isAsking.value = false;
  };
  return (
    <section class="card">
      <h2>Schedule these jobs</h2>
      <div class="go">
        <p class="faint">Choose hosts and a scheduler next.</p>
        {canValidate && (
          <button type="button" onClick={() => start({ kind: 'validate', file })}>
            <Icon name="validate" /> Validate
          </button>
        )}
        <button type="button" class="primary" disabled={isAsking.value} onClick={proceed}>
          Continue <Icon name="right" />
        </button>
      </div>
    </section>
  );
}
