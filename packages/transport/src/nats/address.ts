import { readFile } from 'node:fs/promises';
import { InputError } from '@cloudtick/kernel';
import { type Authenticator, type ConnectionOptions, credsAuthenticator } from 'nats';

const EXAMPLE = 'For example: nats://127.0.0.1:4222. Write a special character in a password as in any URL: %40 for @.';

export interface NatsAddress {
  /** The servers without their credentials, for messages. */
  shown: string;
  options: ConnectionOptions;
}

/** From one or more URLs with commas between, and the CLOUDTICK_NATS_* variables. */
export async function natsAddress(text: string, env = process.env): Promise<NatsAddress> {
  const urls = text.split(',').map(parseUrl);
  const [user, password] = [urls[0].username, urls[0].password].map(percentDecoded);
  const read = async (name: string) => {
    const file = env[`CLOUDTICK_NATS_${name}`];
    if (!file) return undefined;
    return readFile(file, 'utf8').catch((cause: NodeJS.ErrnoException) => {
      throw new InputError(`CLOUDTICK_NATS_${name}`, `must name a file that can be read (${cause.code})`);
    });
  };
  const [creds, ca, cert, key] = await Promise.all(['CREDS', 'CA', 'CERT', 'KEY'].map(read));
  const login = user
    ? password
      ? { user, pass: password }
      : { token: user }
    : {
        user: env.CLOUDTICK_NATS_USER || undefined,
        pass: env.CLOUDTICK_NATS_PASSWORD || undefined,
        token: env.CLOUDTICK_NATS_TOKEN || undefined,
      };
  const needsTls = ca || cert || urls.some(({ protocol }) => protocol === 'tls:');
  return {
    shown: urls.map(({ protocol, host }) => `${protocol}//${host}`).join(),
    options: {
      servers: urls.map(({ host }) => host),
      ...login,
      ...(creds !== undefined && { authenticator: authenticatorOf(creds) }),
      ...(needsTls && { tls: { ca, cert, key } }),
    },
  };
}

function authenticatorOf(creds: string): Authenticator {
  // The client's parser needs every line to end in a bare line feed, the last one too.
  const authenticator = credsAuthenticator(Buffer.from(`${creds.replaceAll('\r', '')}\n`));
  try {
    authenticator('a trial nonce');
    return authenticator;
  } catch {
    const mend = 'It must hold a user JWT and an NKey seed, each between its BEGIN and END lines.';
    throw new InputError('CLOUDTICK_NATS_CREDS', 'is not a NATS credentials file', mend);
  }
}

/** A fault never quotes the text, which may hold a password. */
function parseUrl(text: string): URL {
  const whole = text.includes('://') ? text : `nats://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (url?.host && /^(nats|tls):$/.test(url.protocol) && `${url.pathname}${url.search}${url.hash}`.length <= 1)
    return url;
  throw new InputError('--nats', 'expected a nats:// or tls:// URL', EXAMPLE);
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new InputError('--nats', 'the user or password has a % that starts no escape', EXAMPLE);
  }
}
