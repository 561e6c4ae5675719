import { InputError, RunError } from '@cloudtick/kernel';
import { CommanderError } from 'commander';

const FAILED = 1;
const BAD_INPUT = 2;

/** Says what went wrong, and returns the exit status. Only a fault of our own gets a stack trace. */
export function reportFailure(cause: unknown): number {
  // Commander has already printed its message.
  if (cause instanceof CommanderError) return cause.exitCode === 0 ? 0 : BAD_INPUT;
  const isExplained =
    cause instanceof InputError || cause instanceof RunError || (cause instanceof Error && 'syscall' in cause);
  console.error(isExplained ? `error: ${cause.message}` : cause);
  return cause instanceof InputError ? BAD_INPUT : FAILED;
}
