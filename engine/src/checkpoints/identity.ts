import { createHash } from 'node:crypto';
import type { PreparedRun } from '../prepare/prepare.ts';

/** Equal for two runs exactly when their scenarios, input files and plug-ins are. */
export async function identityOf({ setup, catalog, describe }: PreparedRun): Promise<string> {
  const { provenance } = await describe();
  const hashes = [...provenance.inputs, ...catalog.plugins].map(({ sha256 }) => sha256);
  return createHash('sha256')
    .update(JSON.stringify([setup.spec, hashes]))
    .digest('hex');
}
