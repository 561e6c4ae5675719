import type { Reading } from './trace-format.ts';

/** The MiB that a normalised request of 1 stands for, or 0 if nobody has said. */
export function machineMemory({ options, notes }: Reading): number {
  if (!options.machineMemory)
    notes.add("memory is left out, as it is a share of a machine's; --machine-memory gives that");
  return options.machineMemory ?? 0;
}

/** The same for cores, where 1 is the default. */
export function machineCores({ options, notes }: Reading): number {
  if (!options.machineCpu)
    notes.add('CPU is a share of the largest machine, which counts as one core; --machine-cpu gives its size');
  return (options.machineCpu || 1000) / 1000;
}
