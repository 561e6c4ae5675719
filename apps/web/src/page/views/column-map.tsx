import { useSignal } from '@preact/signals';
import { Field } from '../form/field.tsx';
import { type Block, isBlock } from '../form/schema.ts';

/** The columns of a job that most tables have. */
const MEANINGS = {
  submit: 'Submitted at',
  runtime: 'Run time',
  start: 'Started at',
  end: 'Ended at',
  cores: 'Cores',
  memory_mb: 'Memory in MB',
  gpus: 'GPUs',
  id: 'Name',
};

interface ColumnMapProps {
  headings: string[];
  reading: Block;
  /** Whether the file could not be read as a series, which makes it likely to hold jobs. */
  isLikely: boolean;
  onChange(reading: Block): void;
}

/** Reads any table as jobs, once the user has said which column is which. */
export function ColumnMap({ headings, reading, isLikely, onChange }: ColumnMapProps) {
  const isOpened = useSignal(false);
  const columns = isBlock(reading.columns) ? reading.columns : {};
  const choose = (key: string, heading: unknown) => {
    const chosen = Object.entries({ ...columns, [key]: heading }).filter(([, each]) => each !== undefined);
    isOpened.value = true;
    // Jobs and series have different options, so those of the other kind would be refused.
    onChange(chosen.length === 0 ? {} : { ...(reading.columns ? reading : {}), columns: Object.fromEntries(chosen) });
  };
  const isOpen = isLikely || isOpened.value || reading.columns !== undefined;
  return (
    <section class={reading.columns ? 'card in-use' : 'card'}>
      <h2>Is each row a job?</h2>
      {isOpen ? (
        <>
          <p class="faint">Then say which column is which. A job needs a time, and a run time or an end.</p>
          <div class="fields">
            {Object.entries(MEANINGS).map(([key, label]) => (
              <Field
                key={key}
                name={`columns.${key}`}
                label={label}
                shape={{ enum: headings }}
                value={columns[key]}
                onChange={(heading) => choose(key, heading)}
              />
            ))}
          </div>
        </>
      ) : (
        <div class="additions">
          <button type="button" class="quiet" onClick={() => (isOpened.value = true)}>
            Read it as jobs
          </button>
        </div>
      )}
    </section>
  );
}
