import type { ErrorData } from '@cloudtick/kernel';
import { setup } from '../state.ts';
import { Icon } from './icon.tsx';

/** The line that an error points at, if it does. */
export function lineOf(error: ErrorData | undefined): number | undefined {
  return Number(error?.kind === 'input' && /:(\d+)$/.exec(error.place)?.[1]) || undefined;
}

/** What went wrong, where, and how to mend it. */
export function Fault({ error }: { error: ErrorData }) {
  const local = (text: string) => text.replaceAll(`${setup.value?.workspace}/`, '');
  return (
    <div class="fault" role="alert">
      <Icon name="warning" />
      {error.kind === 'input' ? (
        <div>
          <code>{local(error.place).replace(/:(\d+)$/, ', line $1')}</code>
          <strong>{local(error.problem)}</strong>
          {error.mend && <p>{error.mend}</p>}
        </div>
      ) : (
        <strong>{local(error.message)}</strong>
      )}
    </div>
  );
}
