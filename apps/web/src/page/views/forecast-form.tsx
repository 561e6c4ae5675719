import { useSignal } from '@preact/signals';
import { commandLine } from '../../command-line.ts';
import type { DataFile, WorkRequest } from '../../requests.ts';
import { Field } from '../form/field.tsx';
import type { Shape } from '../form/schema.ts';
import { Command } from '../parts/frame.tsx';
import { Icon } from '../parts/icon.tsx';
import { setup, start } from '../state.ts';

const modelShape = () => (setup.value?.schemas.scenario as Shape | undefined)?.properties?.predictor.properties?.model;

export function forecastOf(file: DataFile): WorkRequest & { kind: 'forecast' } {
  return { kind: 'forecast', file, model: String(modelShape()?.default), horizon: 1 };
}

export function ForecastForm({ file }: { file: DataFile }) {
  const chosen = useSignal<Partial<ReturnType<typeof forecastOf>>>({});
  const usual = forecastOf(file);
  const request = {
    ...usual,
    model: chosen.value.model ?? usual.model,
    horizon: chosen.value.horizon ?? usual.horizon,
  };
  const field = (key: 'model' | 'horizon', label: string, shape: Shape) => (
    <Field
      name={key}
      label={label}
      shape={shape}
      value={chosen.value[key]}
      onChange={(value) => (chosen.value = { ...chosen.value, [key]: value })}
    />
  );
  const onSubmit = (event: Event) => {
    event.preventDefault();
    start(request);
  };
  return (
    <form class="card" onSubmit={onSubmit}>
      <h2>See how well it can be forecast</h2>
      <div class="fields">
        {field('model', 'Model', { ...modelShape(), description: undefined })}
        {field('horizon', 'Steps ahead', { default: usual.horizon })}
      </div>
      <div class="go">
        <p class="faint">Trains on the first 80% and scores on the rest.</p>
        <button type="submit">
          <Icon name="forecast" /> Forecast
        </button>
      </div>
      <Command line={commandLine(request, '')} />
    </form>
  );
}
