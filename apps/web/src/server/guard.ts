import { createHash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';
import { InputError } from '@cloudtick/kernel';
import type { FastifyReply, FastifyRequest } from 'fastify';

export interface Access {
  /** The address to listen on. */
  host: string;
  token?: string;
  /** Further names by which browsers reach the server. */
  serverNames: string[];
}

const LEAST_TOKEN_LENGTH = 16;
const HEADERS = {
  'content-security-policy': "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

/** A request that is turned away, with its HTTP status. */
export class Refusal extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

function isLoopback(host: string): boolean {
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return host === 'localhost' || (isIP(host) > 0 && loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4'));
}

/** The hook that every request passes first. It keeps out other sites' pages, and anyone without the token. */
export function guard({ host, token, serverNames }: Access) {
  const isLocal = isLoopback(host);
  if (token === undefined && !isLocal) {
    const mend = 'Set CLOUDTICK_TOKEN to a long random text, or leave --host out.';
    throw new InputError(`--host ${host}`, 'other machines could reach this address, so it needs a token', mend);
  }
  if (token !== undefined && token.length < LEAST_TOKEN_LENGTH) {
    throw new InputError('--token', `must have at least ${LEAST_TOKEN_LENGTH} characters`);
  }
  const names = [...serverNames, ...(isLocal ? [] : [host, hostname()])].map((name) => name.toLowerCase());
  // Another site can point its own name at this machine, but it cannot make its pages come from an address.
  const isOurs = (name: string) => isLoopback(name) || names.includes(name) || (!isLocal && isIP(name) > 0);
  const digest = (text: string) => createHash('sha256').update(text).digest();
  const isToken = (given: unknown) => typeof given === 'string' && timingSafeEqual(digest(given), digest(token ?? ''));
  // Cookies are shared among a host's ports, so the name tells two servers apart.
  const cookieOf = ({ socket }: FastifyRequest) => `cloudtick-${socket.localPort}=`;
  const pass = digest(`cookie ${token}`).toString('hex');

  return async (request: FastifyRequest, reply: FastifyReply) => {
    reply.headers(HEADERS);
    const { host: asked = '', origin, authorization, cookie = '' } = request.headers;
    if (
      !isOurs(
        asked
          .toLowerCase()
          .replace(/:\d+$/, '')
          .replace(/^\[(.*)\]$/, '$1'),
      )
    ) {
      throw new Refusal(403, 'This server does not answer to that name. To add one, start it with --server-name.');
    }
    const site = request.headers['sec-fetch-site'] ?? 'none';
    const isLink = request.headers['sec-fetch-mode'] === 'navigate' && request.method === 'GET';
    const isForeign = origin !== undefined && origin.replace(/^https?:\/\//, '') !== asked;
    if (isForeign || !(site === 'none' || site === 'same-origin' || isLink)) {
      throw new Refusal(403, 'Requests from other sites are refused.');
    }
    if (token === undefined || isToken(authorization?.replace(/^Bearer /, ''))) return;
    if (isToken((request.query as { token?: unknown }).token)) {
      // The token leaves the address bar at once, so that it is not copied along with a link.
      return reply.header('set-cookie', `${cookieOf(request)}${pass}; Path=/; HttpOnly; SameSite=Lax`).redirect('/');
    }
    const expected = digest(cookieOf(request) + pass);
    if (cookie.split('; ').some((pair) => timingSafeEqual(digest(pair), expected))) return;
    throw new Refusal(401, 'This server needs its token. Open the address with /?token=YOUR_TOKEN after it.');
  };
}
