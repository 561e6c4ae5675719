import { RunError } from '@cloudtick/kernel';

/** Aborts on Ctrl-C or SIGTERM, so that work can stop cleanly. A second signal ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM'] as const)
    process.once(name, () => controller.abort(new RunError(`Stopped by ${name}.`)));
  return controller.signal;
}
