import { createHash } from 'node:crypto';
import { suggest } from '@cloudtick/kernel';
import type { Series } from '@cloudtick/protocol';
import type { InputFile } from '@cloudtick/results';
import {
  type KeyPath,
  ownKeys,
  type Policy,
  type Scenario,
  type ScenarioSource,
  scenarioSchema,
} from '@cloudtick/scenario';
import type { Counts } from '@cloudtick/workload';
import * as z from 'zod';
import type { Catalog } from '../catalog.ts';
import type { FileCache } from './files.ts';

interface ReadingCounts {
  skipped: Counts;
  mended: Counts;
}

/** A scenario on its way to being a run. Each step fills in defaults and adds what it has read. */
export class Preparation {
  readonly scenario: Scenario;
  readonly series: Record<string, Series> = {};
  readonly files: Record<string, Uint8Array> = {};
  readonly attachments: Record<string, string> = {};
  readonly assumptions = new Set<string>();
  private readonly inputs = new Map<string, { sha256: Promise<string>; counts?: ReadingCounts }>();

  constructor(
    readonly source: ScenarioSource,
    readonly catalog: Catalog,
    readonly cache: FileCache,
  ) {
    this.scenario = source.check(scenarioSchema, source.data);
  }

  /** Makes the file part of the run's identity. Its hash is worked out while the run goes on. */
  addInput(file: string, counts?: ReadingCounts): void {
    const sha256 = this.cache.sha256(file);
    sha256.catch(() => {});
    this.inputs.set(file, { sha256, counts });
  }

  /** Like `addInput`, for fetched data. It is saved in the run folder under `name`, so that the run can be repeated. */
  attach(name: string, text: string, counts?: ReadingCounts): void {
    this.attachments[name] = text;
    this.addHashed(name, createHash('sha256').update(text).digest('hex'), counts);
  }

  addHashed(path: string, sha256: string, counts?: ReadingCounts): void {
    this.inputs.set(path, { sha256: Promise.resolve(sha256), counts });
  }

  listInputs(): Promise<InputFile[]> {
    return Promise.all(
      Array.from(this.inputs, async ([path, { sha256, counts }]) => ({
        path,
        sha256: await sha256,
        skipped: counts?.skipped.byReason,
        mended: counts?.mended.byReason,
      })),
    );
  }

  /** The entry of `registry` that the scenario names at `path`. */
  choose<P extends { name: string }>(registry: readonly P[], name: string, path: KeyPath): P {
    const chosen = registry.find((entry) => entry.name === name);
    if (chosen) return chosen;
    throw this.source.error(
      path,
      `"${name}" is not known`,
      suggest(
        name,
        registry.map((entry) => entry.name),
      ),
    );
  }

  /** Checks the policy's own keys in `block`, writes their defaults there, and returns them parsed. */
  checkParams(
    { name, params: schema }: Policy,
    block: object,
    shared: z.ZodObject,
    path: KeyPath,
  ): Record<string, unknown> {
    const { source } = this;
    const own = ownKeys(block, shared);
    const leftOver =
      source.flagAt([...path, 'policy'])?.startsWith('--set') &&
      schema
        .safeParse(own)
        .error?.issues.flatMap((issue) =>
          issue.code === 'unrecognized_keys' && issue.path.length === 0 ? issue.keys : [],
        )
        .find((key) => !source.flagAt([...path, key]));
    if (leftOver) {
      const mend = `To leave out the old policy's keys, set the whole block: --set '${path.join('.')}={policy: ${name}}'`;
      throw source.error([...path, leftOver], `unknown key for the policy ${name}`, mend);
    }
    const params = source.check(schema, own, path, Object.keys(shared.shape));
    Object.assign(block, z.encode(schema, params));
    return params;
  }
}
