import { SECOND_MS } from '@cloudtick/kernel';
import { CloudError, type Trouble } from './provider.ts';

const LONGEST_MESSAGE = 300;

const HTTP_TROUBLES: Record<number, Trouble> = {
  400: 'refused',
  401: 'refused',
  403: 'refused',
  404: 'refused',
  409: 'changed',
  422: 'refused',
  429: 'throttled',
  503: 'throttled',
};

/** A server's words, fit for a log: one short line, without the credentials that it may have echoed. */
export function quotable(text: string, authorization = ''): string {
  const credential = authorization.split(' ').at(-1) ?? '';
  const secrets = [credential];
  if (authorization.startsWith('Basic '))
    secrets.push(
      Buffer.from(credential, 'base64')
        .toString()
        .replace(/^[^:]*:/, ''),
    );
  const line = secrets.filter(Boolean).reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  return line
    .split('\n')[0]
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, LONGEST_MESSAGE);
}

/** `retryAfter` is the header of that name: seconds, or a date. */
export function httpError(server: string, status: number, detail: string, retryAfter?: string | null): CloudError {
  const waitMs = Number(retryAfter) * SECOND_MS || Date.parse(retryAfter ?? '') - Date.now() || 0;
  const message = `${server} answered ${status}${detail && `: ${detail}`}`;
  return new CloudError(HTTP_TROUBLES[status] ?? 'failed', message, waitMs);
}

/** For `catch`. Only the error's code is quoted, as its message may hold a URL with a password. */
export function unreachable(server: string): (cause: Error) => never {
  return (cause) => {
    if (cause instanceof CloudError) throw cause;
    const { code } = (cause.cause ?? cause) as NodeJS.ErrnoException;
    const timedOut = cause.name === 'TimeoutError' || cause.name === 'AbortError';
    throw new CloudError(
      'failed',
      `${server} ${timedOut ? 'did not answer in time' : `could not be asked (${code ?? cause.name})`}`,
    );
  };
}

/** The object in a JSON answer, or an empty one: a proxy's error page is not JSON. */
export function jsonIn<T extends object>(text: string): Partial<T> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
