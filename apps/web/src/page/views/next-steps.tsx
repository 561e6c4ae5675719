import type { Inspection, ResultDetail } from '../../answers.ts';
import { WORKLOAD_FILE } from '../../command-line.ts';
import type { DataFile } from '../../requests.ts';
import { ask } from '../ask.ts';
import { yamlOf } from '../form/yaml-text.ts';
import { dataUrl, openScenario } from '../intake.ts';
import { Icon, type IconName } from '../parts/icon.tsx';
import { complain, edit, go, start } from '../state.ts';
import { forecastOf } from './forecast-form.tsx';

export function fileUrl(id: string, name: string): string {
  return `/api/results/${encodeURIComponent(id)}/files/${encodeURIComponent(name)}`;
}

/** Jobs get a pool of VMs that follows the forecast. A series first needs the facts that its own page asks for. */
async function scaleOn({ path, reading }: DataFile): Promise<void> {
  const { kind } = await ask<Inspection>('recognise', { path });
  if (kind !== 'jobs') return go(dataUrl(path));
  const pool = { type: 'g5.12xlarge', count: 2, max: 200, scaler: { policy: 'predictive-threshold' } };
  edit({ name: 'scaled-pool', text: yamlOf({ jobs: { trace: path, ...reading }, datacenters: [{ vms: [pool] }] }) });
}

/** What people do after a result of each kind. */
export function NextSteps({ id, kind, state, request, files }: ResultDetail) {
  const has = (name: string) => files.some((file) => file.name === name);
  const manifest = files.find(({ name }) => /^tuned.*\.yaml$/.test(name))?.name;
  const step = (icon: IconName, label: string, onClick: () => unknown, isMain = false) => (
    <button type="button" class={isMain ? 'primary' : undefined} onClick={onClick}>
      <Icon name={icon} /> {label}
    </button>
  );
  const download = (name: string, label: string, isMain = false) => (
    <a class={isMain ? 'button primary' : 'button'} href={fileUrl(id, name)} download={name}>
      <Icon name="download" /> {label}
    </a>
  );
  const draft = request && 'draft' in request ? request.draft : undefined;
  const file = request && 'file' in request ? request.file : undefined;
  const isDone = state === 'done';
  const workload = `runs/${id}/${WORKLOAD_FILE}`;
  return (
    <>
      {draft && step('edit', 'Edit scenario', () => edit(draft, { ...request, draft: undefined }), state === 'failed')}
      {!request &&
        kind === 'run' &&
        step('edit', 'Edit scenario', () => openScenario(`runs/${id}/resolved-scenario.yaml`))}
      {file && !isDone && step('file', 'Open the file', () => go(dataUrl(file.path)))}
      {request && !isDone && step('run', 'Start again', () => start(request))}
      {has('report.html') && download('report.html', 'Report')}
      {has(WORKLOAD_FILE) && download(WORKLOAD_FILE, 'Workload')}
      {manifest && download(manifest, 'Tuned manifest', true)}
      {isDone &&
        draft &&
        kind === 'run' &&
        step('compare', 'Compare policies', () => edit(draft, { kind: 'compare' }), true)}
      {isDone &&
        draft &&
        request?.kind === 'compare' &&
        request.of === 'scalers' &&
        step('tune', 'Tune', () => edit(draft, { kind: 'tune' }), true)}
      {isDone &&
        kind === 'generate' &&
        step('forecast', 'Forecast its demand', () => start(forecastOf({ path: workload, reading: {} })), true)}
      {isDone && file && kind === 'forecast' && step('run', 'Scale on it', () => scaleOn(file).catch(complain), true)}
    </>
  );
}
