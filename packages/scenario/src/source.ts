import { open } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { InputError } from '@cloudtick/kernel';
import { parse } from 'yaml';
import type * as z from 'zod';
import { allowsPath, allowsUrl, type Confinement } from './confinement.ts';
import { asInputError } from './files.ts';
import { describeIssue } from './issues.ts';
import { LIMITS } from './limits.ts';
import { dataIn, lineOf } from './yaml-text.ts';

export type KeyPath = readonly PropertyKey[];

/** Where a scenario came from, so that an error can point there. */
interface Origin {
  text?: string;
  /** The keys that were replaced afterwards, each with the flag that did it; the latest first. */
  overrides?: [key: string, flag: string][];
  confinement?: Confinement;
  /** Files to read in place of others, by absolute path. */
  standIns?: Map<string, string>;
}

/** A ScenarioSource as plain data, for another thread or process. */
export type SourceData = ConstructorParameters<typeof ScenarioSource>;

/** A scenario as the user gave it, not yet checked. It knows where each key came from. */
export class ScenarioSource {
  constructor(
    readonly data: unknown,
    /** What errors call it: usually its file. */
    readonly name = 'scenario',
    /** What its paths are relative to. */
    readonly folder = '.',
    private readonly origin: Origin = {},
  ) {}

  /** `new ScenarioSource(...source.toData())` is the same source. */
  toData(): SourceData {
    return [this.data, this.name, this.folder, this.origin];
  }

  static async read(file: string): Promise<ScenarioSource> {
    const handle = await open(file).catch(asInputError(file));
    try {
      const room = Buffer.allocUnsafe(LIMITS.scenarioBytes + 1);
      const { bytesRead } = await handle.read(room).catch(asInputError(file));
      return ScenarioSource.parse(new TextDecoder().decode(room.subarray(0, bytesRead)), file, dirname(file));
    } finally {
      await handle.close();
    }
  }

  /** From YAML or JSON text. */
  static parse(written: string, name = 'scenario', folder = '.'): ScenarioSource {
    // YAML allows a bare carriage return as a line end, but the library does not.
    const text = written.replace(/\r(?!\n)/g, '\n');
    if (Buffer.byteLength(text) > LIMITS.scenarioBytes) {
      throw new InputError(name, `is past the limit of ${LIMITS.scenarioBytes / 1e6} MB for a scenario`);
    }
    return new ScenarioSource(dataIn(text, name) ?? {}, name, folder, { text });
  }

  /** A copy with one value replaced. `key` is dotted: `services.0.scaler.risk`. */
  with(key: string, value: unknown, flag = `--set ${key}`): ScenarioSource {
    if (/\[\d+\]/.test(key))
      throw new InputError(flag, 'has a position in brackets', `Write ${key.replace(/\[(\d+)\]/g, '.$1')}.`);
    const data = replaced(this.data, key.split('.'), value, flag);
    const overrides: Origin['overrides'] = [[key, flag], ...(this.origin.overrides ?? [])];
    return new ScenarioSource(data, this.name, this.folder, { ...this.origin, overrides });
  }

  /** A copy that reads each given file in place of the one at its absolute path: a mirror of another machine's, say. */
  withPaths(standIns: Map<string, string>): ScenarioSource {
    return new ScenarioSource(this.data, this.name, this.folder, { ...this.origin, standIns });
  }

  /** A copy that refuses paths and URLs beyond these. */
  confinedTo(confinement: Confinement): ScenarioSource {
    return new ScenarioSource(this.data, this.name, this.folder, { ...this.origin, confinement });
  }

  /** Applies `key=value` settings, whose values are YAML. */
  withSettings(settings: readonly string[]): ScenarioSource {
    return settings.reduce((source: ScenarioSource, setting) => {
      const [, key, text] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
      if (!key) throw new InputError(`--set ${setting}`, 'expected key=value', 'For example: --set tick=15s');
      return source.with(key, parseSetting(text, `--set ${key}`));
    }, this);
  }

  /** Whether the user gave this key, as opposed to leaving it to its default. */
  has(path: KeyPath): boolean {
    return (
      path.reduce((node, key) => (node as Record<PropertyKey, unknown> | undefined)?.[key], this.data) !== undefined
    );
  }

  /** Every file that a scenario names must pass through here. */
  resolvePath(path: string): string {
    const { confinement, standIns } = this.origin;
    const named = resolve(this.folder, path);
    const file = standIns?.get(named) ?? named;
    if (!confinement || allowsPath(confinement, file)) return file;
    throw new InputError(this.name, `"${path}" is outside the workspace`, 'Upload the file, or move it there.');
  }

  /** Every URL that a scenario names must pass through here. Do not follow redirects from it. */
  checkUrl(text: string): URL {
    const { confinement } = this.origin;
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new InputError(this.name, 'expected a URL that starts with http:// or https://');
    }
    if (!confinement || allowsUrl(confinement, url)) return url;
    throw new InputError(this.name, `${url.host} is not among the hosts that this server may query`);
  }

  error(path: KeyPath, problem: string, mend?: string): InputError {
    return new InputError(
      this.locate(path),
      path.length > 0 ? `${path.join('.')}: ${problem}` : problem,
      mend,
      path.join('.'),
    );
  }

  /** Checks `value`, which stands at `path`, and throws its first fault. */
  check<Schema extends z.ZodType>(
    schema: Schema,
    value: unknown,
    path: KeyPath = [],
    otherKeys: string[] = [],
  ): z.output<Schema> {
    const result = schema.safeParse(value, { error: (issue) => describeIssue(issue, otherKeys) });
    if (result.success) return result.data;
    // A misspelt key also shows as a missing one; the misspelling is the one to report.
    const { issues } = result.error;
    const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
    const unknownKey = issue.code === 'unrecognized_keys' ? [issue.keys[0]] : [];
    const [problem, mend] = issue.message.split('\n');
    throw this.error([...path, ...issue.path, ...unknownKey], problem, mend);
  }

  /** The flag that set this key, if one did. */
  flagAt(path: KeyPath): string | undefined {
    return this.origin.overrides?.find(([key]) => `${path.join('.')}.`.startsWith(`${key}.`))?.[1];
  }

  private locate(path: KeyPath): string {
    const { text } = this.origin;
    const flag = this.flagAt(path);
    if (flag !== undefined) return flag;
    return text === undefined ? this.name : `${this.name}:${lineOf(text, path)}`;
  }
}

export function parseSetting(text: string, place: string): unknown {
  try {
    return parse(text, { prettyErrors: false });
  } catch (cause) {
    throw new InputError(place, `not a valid value: ${(cause as Error).message}`);
  }
}

function replaced(node: unknown, [key, ...rest]: string[], value: unknown, origin: string): unknown {
  if (key === undefined) return value;
  const parent = node ?? (/^\d+$/.test(key) ? [] : {});
  if (Array.isArray(parent)) {
    const index = /^\d+$/.test(key) ? Number(key) : Infinity;
    if (index > parent.length) {
      throw new InputError(origin, `"${key}" is not a position in a list of ${parent.length}`, 'The first is 0.');
    }
    return parent.toSpliced(index, 1, replaced(parent[index], rest, value, origin));
  }
  if (typeof parent !== 'object') throw new InputError(origin, `${JSON.stringify(parent)} has no key "${key}"`);
  const child = Object.hasOwn(parent, key) ? (parent as Record<string, unknown>)[key] : undefined;
  return { ...parent, [key]: replaced(child, rest, value, origin) };
}
