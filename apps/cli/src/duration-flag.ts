import { InputError } from '@cloudtick/kernel';

/** A flag's duration in ms. The units are loaded only now, so that `--help` stays fast. */
export async function durationFlag(flag: string, text: string): Promise<number> {
  const { period } = await import('@cloudtick/scenario');
  const { data } = period.safeParse(text);
  if (data === undefined)
    throw new InputError(flag, `"${text}" is not a duration above 0`, 'For example: 30s, 5m or 7d.');
  return data;
}
