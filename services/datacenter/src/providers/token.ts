import { readFile } from 'node:fs/promises';
import { CloudError } from './provider.ts';

/** An Authorization header. The file is read for each call, as mounted tokens are rotated. */
export async function bearerFrom(file: string): Promise<string> {
  const token = await readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw new CloudError('refused', `${file} could not be read (${code})`);
  });
  // A client library would quote a bad header in its error.
  if (!/^[!-~]+$/.test(token.trim())) throw new CloudError('refused', `${file} does not hold one token`);
  return `Bearer ${token.trim()}`;
}
