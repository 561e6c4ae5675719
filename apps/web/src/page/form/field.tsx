import type { ErrorData } from '@cloudtick/kernel';
import { useSignal } from '@preact/signals';
import { useId } from 'preact/hooks';
import { FilePicker } from '../parts/frame.tsx';
import { complain, files, upload } from '../state.ts';
import { type Shape, textOf, valueFrom } from './schema.ts';

const FILE_KEYS = ['series', 'trace', 'manifest', 'onnx', 'like', 'nodes', 'fragments'];
const UNIT_HINTS: Record<string, string> = {
  duration: 'as 30s, 5m, 7d',
  cores: 'as 2 or 500m',
  bytes: 'as 512Mi, 4Gi',
};

export interface FieldProps {
  /** Its dotted key. */
  name: string;
  label: string;
  shape: Shape;
  value: unknown;
  isRequired?: boolean;
  /** Values to offer, though any may be typed. */
  suggestions?: string[];
  error?: ErrorData;
  onChange(value: unknown): void;
}

/** One value, with its description, and its fault if it has one. Left empty, it takes its default. */
export function Field({ name, label, shape, value, isRequired, suggestions, error, onChange }: FieldProps) {
  const id = useId();
  /** What is in the box while it is typed in, so that "0." is not tidied to "0". */
  const typed = useSignal<string | undefined>(undefined);
  const choices = shape.enum ?? (shape.type === 'boolean' ? [true, false] : undefined);
  const isFile = shape.type === 'string' && FILE_KEYS.includes(name.split('.').at(-1) ?? '');
  const offered = isFile ? files.value : suggestions;
  const fallback = textOf(shape.default);
  const common = { id, name, required: isRequired, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-help` };
  const options = choices && [...new Set([...choices, value ?? shape.default].map(textOf))].filter(Boolean);
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    typed.value = currentTarget.value;
    onChange(valueFrom(currentTarget.value, shape));
  };
  return (
    <div class={isFile || name.endsWith('query') ? 'field wide' : 'field'}>
      <label for={id}>{label}</label>
      <div class="control">
        {options ? (
          <select
            {...common}
            value={textOf(value) || fallback}
            onChange={({ currentTarget }) => onChange(choices.find((choice) => textOf(choice) === currentTarget.value))}
          >
            {!fallback && <option value="">{isRequired ? 'Choose' : 'Not set'}</option>}
            {options.map((option) => (
              <option key={option}>{option}</option>
            ))}
          </select>
        ) : (
          <input
            {...common}
            type="text"
            list={offered && `${id}-offered`}
            autocomplete="off"
            spellcheck={false}
            placeholder={fallback || UNIT_HINTS[shape.unit ?? '']}
            value={typed.value ?? textOf(value)}
            onInput={onInput}
            onBlur={() => (typed.value = undefined)}
          />
        )}
        {offered && (
          <datalist id={`${id}-offered`}>
            {offered.map((each) => (
              <option key={each} value={each} />
            ))}
          </datalist>
        )}
        {isFile && (
          <FilePicker class="button" onPick={([file]) => upload(file.name, file).then(onChange, complain)}>
            Upload
          </FilePicker>
        )}
      </div>
      {error ? (
        <FieldFault id={`${id}-help`} error={error} />
      ) : (
        <small id={`${id}-help`}>{shape.description?.replaceAll('`', '')}</small>
      )}
    </div>
  );
}

export function FieldFault({ id, error }: { id?: string; error: ErrorData }) {
  const text = error.kind === 'input' ? [error.problem.replace(`${error.key}: `, ''), error.mend] : [error.message];
  return (
    <p class="field-fault" id={id}>
      {text.filter(Boolean).join('. ')}
    </p>
  );
}
