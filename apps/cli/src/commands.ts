import type { Command } from 'commander';

const NAMES = 'run compare tune sweep generate validate inspect forecast live replay ui init serve cluster'.split(' ');
const load = async (name: string) =>
  Object.values(await import(`./commands/${name}.ts`)) as ((program: Command) => void)[];

/** In the order of `--help`. Each loads what it needs only when it is chosen, so that start-up stays short. */
export const commands = (await Promise.all(NAMES.map((name) => load(name).catch(() => [])))).flat();
