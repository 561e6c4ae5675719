import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import type { Command } from 'commander';

/** The starter is the bundled example, with the data that it names. */
const EXAMPLE = 'shop.yaml';
const EXAMPLE_DATA = ['shop-traffic.csv', 'shop-jobs.csv'];

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a commented starter scenario, with sample data')
    .argument('[path]', 'the scenario file, or a folder for it', 'scenario.yaml')
    .action(async (path: string) => {
      const scenario = /\.ya?ml$/i.test(path) ? path : join(path, 'scenario.yaml');
      const copies = [[EXAMPLE, scenario], ...EXAMPLE_DATA.map((name) => [name, join(dirname(scenario), name)])];
      const taken = copies.find(([, file]) => existsSync(file));
      if (taken) throw new InputError(taken[1], 'already exists', 'Name another folder: cloudtick init my-study');
      await (await import('@cloudtick/results')).checkFolder(dirname(scenario), []);
      await mkdir(dirname(scenario), { recursive: true });
      for (const [name, file] of copies)
        await copyFile(new URL(`../examples/${name}`, import.meta.url), file, constants.COPYFILE_EXCL);
      console.log(`Wrote ${copies.map(([, file]) => file).join(', ')}.\nNext: cloudtick run ${scenario}`);
    });
}
