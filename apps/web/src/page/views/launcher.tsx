import { commandLine } from '../../command-line.ts';
import type { Draft, WorkRequest } from '../../requests.ts';
import { Field } from '../form/field.tsx';
import { type Block, isBlock, labelOf, type Shape } from '../form/schema.ts';
import { Command } from '../parts/frame.tsx';
import { Icon } from '../parts/icon.tsx';
import { launch, start } from '../state.ts';

const ACTIONS = {
  run: ['Run', 'Simulates the scenario once.'],
  compare: ['Compare', 'Gives the same work to each policy that you pick.'],
  sweep: ['Sweep', 'Runs every combination of the values that you list.'],
  tune: ['Tune', "Finds the scaler's cheapest settings that keep your limit on overload."],
  generate: ['Generate', 'Writes the workload to a file, with its figures and checks.'],
} as const;
type Action = keyof typeof ACTIONS;

/** The policies worth meeting first, besides the scenario's own. */
const RIVALS = { scalers: ['hpa', 'predictive', 'clairvoyant'], schedulers: ['fifo', 'easy', 'sjf'] };

interface LauncherProps {
  draft: Draft;
  data: Block;
  shape: Shape;
  isReady: boolean;
}

/** Chooses what to do with a scenario, and shows the command that does the same. */
export function Launcher({ draft, data, shape, isReady }: LauncherProps) {
  const service = Array.isArray(data.services) && isBlock(data.services[0]) ? data.services[0] : undefined;
  const jobs = isBlock(data.jobs) ? data.jobs : undefined;
  const offered = (Object.keys(ACTIONS) as Action[]).filter(
    (name) => (name !== 'tune' || service) && (name !== 'generate' || jobs?.generate),
  );
  const action = offered.find((name) => name === launch.value.kind) ?? 'run';
  const set = (change: Block) => {
    launch.value = { ...launch.value, ...change };
  };

  const of = (launch.value.of ?? (service ? 'scalers' : 'schedulers')) as keyof typeof RIVALS;
  const block = of === 'scalers' ? shape.properties?.services.items?.properties?.scaler : shape.properties?.scheduler;
  const known = (block?.properties?.policy.enum ?? []) as string[];
  const own = Object(of === 'scalers' ? service?.scaler : data.scheduler).policy ?? block?.properties?.policy.default;
  const usual = [...new Set([own, ...RIVALS[of]])].filter((name) => known.includes(name));
  const policies = (launch.value.policies ?? usual) as string[];
  const toggle = (name: string) =>
    set({ policies: policies.includes(name) ? policies.filter((other) => other !== name) : [...policies, name] });
  const example = service ? 'services.0.replica.startup=1m,2m,4m' : 'scheduler.placement=first-fit,best-fit';
  const { seeds, load, maxOverload = 0.01, vary = [example] } = launch.value;
  const lines = vary as string[];
  const options = {
    run: {},
    generate: {},
    compare: { of, policies, seeds, load: of === 'schedulers' ? load : undefined },
    sweep: {
      vary: lines.map((line) => line.trim()).filter(Boolean),
      seeds,
    },
    tune: { maxOverload },
  };
  const request = { kind: action, draft, ...options[action] } as WorkRequest;
  const field = (key: string, label: string, fieldShape: Shape) => (
    <Field
      key={key}
      name={key}
      label={label}
      shape={fieldShape}
      value={launch.value[key]}
      onChange={(value) => set({ [key]: value, ...(key === 'of' && { policies: undefined }) })}
    />
  );
  const onSubmit = (event: Event) => {
    event.preventDefault();
    start(request);
  };
  return (
    <form class="card launcher" onSubmit={onSubmit}>
      <div class="segments" role="radiogroup" aria-label="What to do">
        {offered.map((name) => (
          <label key={name}>
            <input
              class="unseen"
              type="radio"
              name="action"
              checked={name === action}
              onChange={() => set({ kind: name })}
            />
            {labelOf(name)}
          </label>
        ))}
      </div>
      {action === 'compare' && (
        <div class="additions">
          {known.map((name) => (
            <label key={name} class="chip">
              <input class="unseen" type="checkbox" checked={policies.includes(name)} onChange={() => toggle(name)} />
              {policies.includes(name) && <Icon name="check" />}
              {name}
            </label>
          ))}
        </div>
      )}
      {action === 'sweep' && (
        <label class="field">
          <span>One key on each line, with its values</span>
          <textarea
            name="vary"
            rows={2}
            spellcheck={false}
            value={lines.join('\n')}
            onInput={({ currentTarget }) => set({ vary: currentTarget.value.split('\n') })}
          />
        </label>
      )}
      <div class="fields">
        {action === 'compare' && service && jobs && field('of', 'Compare', { enum: Object.keys(RIVALS), default: of })}
        {['compare', 'sweep'].includes(action) &&
          field('seeds', 'Seeds', { description: 'More give narrower intervals.' })}
        {action === 'compare' &&
          of === 'schedulers' &&
          field('load', 'Load', { description: 'Sizes the hosts, as in 0.9.' })}
        {action === 'tune' &&
          field('maxOverload', 'Most overload', { default: 0.01, description: 'A share of demand: 0.01 is 1%.' })}
      </div>
      <div class="go">
        <p class="faint">{ACTIONS[action][1]}</p>
        <button type="submit" class="primary" disabled={!isReady}>
          <Icon name={action} /> {ACTIONS[action][0]}
        </button>
      </div>
      <Command line={commandLine(request, `${draft.name.replace(/[^\w.]+/g, '-')}.yaml`)} />
    </form>
  );
}
