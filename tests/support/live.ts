import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { runLive } from '@cloudtick/engine/live';
import { ProviderServiceDefinition } from '@cloudtick/protocol/provider';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';
import { eventually } from './programs.ts';
import { sourceOf } from './simulate.ts';

export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: 'testing',
  AWS_SECRET_ACCESS_KEY: 'dummy-secret-key',
  AWS_SESSION_TOKEN: 'dummy-session-token',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_EC2_METADATA_DISABLED: 'true',
};

/** Keeps the AWS client from any real credential, profile or metadata service. */
export function isolateAws() {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
  Object.assign(process.env, AWS_ENV);
}

/** An HTTP server for one test. `answer(request, body)` gives `{ status, headers, body }`, or nothing to hang. */
export async function scriptedServer(answer) {
  const server = createServer(async (request, response) => {
    const reply = await answer(request, await text(request));
    if (!reply) return;
    const isText = typeof reply.body === 'string';
    response.writeHead(reply.status ?? 200, reply.headers).end(isText ? reply.body : JSON.stringify(reply.body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A Prometheus whose answers a test sets. `past(unixSeconds)` gives its history. */
export async function scriptedPrometheus(values, past) {
  const state = { values: [values].flat(), ageSeconds: 1, reply: undefined, authorizations: new Set() };
  state.url = await scriptedServer((request, body) => {
    state.authorizations.add(request.headers.authorization);
    if (state.reply) return state.reply(request);
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1');
    const asked = Object.fromEntries(new URLSearchParams(body || search));
    const success = (resultType, result) => ({ body: { status: 'success', data: { resultType, result } } });
    if (pathname.endsWith('query_range')) {
      const points = [];
      for (let at = Number(asked.start); past && at <= Number(asked.end); at += Number.parseFloat(asked.step))
        points.push([at, String(past(at))]);
      return success('matrix', past ? [{ metric: {}, values: points }] : []);
    }
    const found = asked.query.includes('timestamp(') ? [Date.now() / 1000 - state.ageSeconds] : state.values;
    return success(
      'vector',
      found.map((value) => ({ metric: {}, value: [Date.now() / 1000, String(value)] })),
    );
  });
  return state;
}

/** A gRPC adapter for one fleet, which logs its calls. `fault(method, call)` may give an error to answer with. */
export async function scriptedAdapter(replicas, credentials = ServerCredentials.createInsecure()) {
  const fleet = { replicas, holder: '', handsOff: '', calls: [], sizes: [], fault: undefined };
  const answers = {
    Read: () => ({ ready: fleet.replicas, ...fleet }),
    Scale({ from, to }) {
      if (from !== fleet.replicas) return { code: status.ABORTED, details: 'changed' };
      fleet.replicas = to;
      fleet.sizes.push(to);
      return {};
    },
    Claim({ holder, durationMs }) {
      if ([holder, ''].includes(fleet.holder)) fleet.holder = durationMs > 0 ? holder : '';
      return { holder: fleet.holder };
    },
  };
  const server = new Server();
  for (const { name, requestType, responseType } of Object.values(ProviderServiceDefinition.methods)) {
    const handle = (call, respond) => {
      fleet.calls.push({ name, atMs: performance.now() });
      const answer = fleet.fault?.(name, call) || answers[name](call.request);
      respond(answer.code ? answer : null, answer);
    };
    const encode = (response) => Buffer.from(responseType.encode(response).finish());
    server.register(`/${ProviderServiceDefinition.fullName}/${name}`, handle, encode, requestType.decode, 'unary');
  }
  const port = await new Promise((resolve) =>
    server.bindAsync('127.0.0.1:0', credentials, (_, bound) => resolve(bound)),
  );
  onTestFinished(() => server.forceShutdown());
  fleet.provider = { kind: 'grpc', address: `127.0.0.1:${port}`, target: 'web' };
  return fleet;
}

/** A service whose policy wants one replica for each 10 requests a second, at once. */
export function liveScenario(provider, demand, { tick = '50ms', ...service } = {}) {
  const defaults = {
    name: 'web',
    provider,
    demand,
    replica: { capacity: 20, startup: '0s' },
    replicas: { min: 1, max: 30 },
    scaler: { policy: 'threshold', up: 0.501, down: 0.499, cooldown: '0s' },
  };
  return { tick, services: [{ ...defaults, ...service }] };
}

/** Starts a live run in this process. It is stopped when the test ends. */
export function startLive(scenario, options = {}, files = {}) {
  const source = sourceOf(scenario, files);
  const out = join(source.folder, 'out');
  const stopping = new AbortController();
  const entries = [];
  const readings = [];
  let failure;
  const finished = runLive(source, {
    out,
    signal: stopping.signal,
    onEntry: (entry) => entries.push(entry),
    onReading: (_, reading) => readings.push(reading),
    ...options,
  });
  const settled = finished.catch((cause) => {
    failure = cause;
  });
  onTestFinished(async () => {
    stopping.abort();
    await settled;
  });
  const until = (look) =>
    eventually(() => {
      if (failure) throw failure;
      return look();
    }, String(look));
  return {
    out,
    entries,
    readings,
    finished,
    until,
    /** The first entry that has these values; a pattern matches text. */
    entry: (wanted) =>
      until(() =>
        entries.find((entry) =>
          Object.entries(wanted).every(([key, value]) => (value.test ? value.test(entry[key]) : entry[key] === value)),
        ),
      ),
    /** Waits until the target has been seen this many more times. */
    ticks(count) {
      const from = readings.length;
      return until(() => readings.slice(from).filter(({ replicas }) => replicas !== undefined).length >= count);
    },
    stop() {
      stopping.abort();
      return finished;
    },
  };
}

/** The text of every file in a folder. */
export function everythingIn(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8')).join('\n');
}
