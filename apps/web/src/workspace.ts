import { existsSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '@cloudtick/kernel';
import { allowsPath, ScenarioSource } from '@cloudtick/scenario';

import { isPair, parseDocument, visit } from 'yaml';
import type { Draft } from './requests.ts';

export const EXAMPLES = fileURLToPath(new URL('../examples', import.meta.url));
export const RUNS = 'runs';
export const UPLOADS = 'uploads';

const MOST_LISTED = 300;
const READABLE = /\.(ya?ml|json|[ct]sv|swf|parquet|txt|log|onnx|gz)$/i;
const NOT_DATA = /^(\.|node_modules$|runs$|dist$|package(-lock)?\.json$|tsconfig\.json$)/;

/** The folder that the page works in. Whatever it asks to read or write passes through here. */
export class Workspace {
  constructor(
    readonly folder: string,
    private readonly hosts: string[],
  ) {}

  /** Its paths start from `folder`. */
  source({ name, text }: Draft, folder = this.folder): ScenarioSource {
    const source = ScenarioSource.parse(text, `${name}.yaml`, folder);
    return source.confinedTo({ folders: [this.folder, EXAMPLES], hosts: this.hosts });
  }

  /** The page is shown the text of what it opens, so hidden files, where secrets lie, are refused too. */
  resolve(...parts: string[]): string {
    const path = resolve(this.folder, ...parts);
    if (!this.holds(path))
      throw new InputError(this.shorten(path), 'is outside the workspace', 'Upload the file, or move it there.');
    // The package, with its examples, is often installed in a hidden folder.
    if (path.startsWith(EXAMPLES + sep) || !path.includes(`${sep}.`, this.folder.length)) return path;
    throw new InputError(this.shorten(path), 'is hidden, and the page opens no hidden file');
  }

  private holds(path: string): boolean {
    return allowsPath({ folders: [this.folder, EXAMPLES], hosts: [] }, path);
  }

  /** A path as people would write it here: relative if it is inside. */
  shorten(path: string): string {
    return path.startsWith(this.folder + sep) ? relative(this.folder, path) : path;
  }

  /** Rewrites the paths in a scenario that has moved from the folder `from`, and keeps its comments. */
  moved(text: string, from: string, rewrite: (file: string) => string): string {
    const document = parseDocument(text);
    if (document.errors.length > 0) return text;
    visit(document, {
      Scalar: (key, node, ancestors) => {
        const parent = ancestors.at(-1);
        if (key === 'key' || typeof node.value !== 'string' || (isPair(parent) && `${parent.key}` === 'name')) return;
        const file = resolve(from, node.value);
        if (existsSync(file) && this.holds(file) && statSync(file).isFile()) node.value = rewrite(file);
      },
    });
    return document.toString({ lineWidth: 0 });
  }

  /** The files near the top that could be inputs, uploads first. */
  async files(): Promise<string[]> {
    const list = async (folder: string, depth: number): Promise<string[]> => {
      const entries = await readdir(join(this.folder, folder), { withFileTypes: true }).catch(() => []);
      const found = entries
        .filter(({ name }) => !NOT_DATA.test(name))
        .map((entry) => {
          const path = join(folder, entry.name);
          if (entry.isDirectory()) return depth > 0 ? list(path, depth - 1) : [];
          return entry.isFile() && (folder === UPLOADS || READABLE.test(path)) ? [path] : [];
        });
      return (await Promise.all(found)).flat();
    };
    const rank = (path: string) => (path.startsWith(UPLOADS + sep) ? 0 : path.split(sep).length);
    return (await list('.', 1)).sort((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED);
  }
}
