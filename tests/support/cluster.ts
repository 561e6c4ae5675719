import { randomUUID } from 'node:crypto';
import { ControlServiceDefinition } from '@cloudtick/protocol/control';
import { grpcMethods } from '@cloudtick/transport/grpc';
import { Bucket, Bus, startNatsServer } from '@cloudtick/transport/nats';
import { credentials, Metadata, makeGenericClientConstructor } from '@grpc/grpc-js';
import { onTestFinished } from 'vitest';
import { randomSource, taskTable, trafficTable } from '../../bench/inputs.js';
import { start } from './cli.ts';
import { natsCommand } from './nats.ts';
import { serverFolder } from './programs.ts';

export const SERVICES = ['coordinator', 'datacenter', 'scheduler', 'predictor', 'scaler'];

/** Jobs and predictive services on several datacenters, with a model that costs nothing to train. */
export function shardedScenario({ shards = 4, tasks = 400, tick = '20m' } = {}) {
  const scenario = {
    tick,
    datacenters: Array.from({ length: shards }, (_, at) => ({
      name: `site-${at}`,
      hosts: [{ count: 2 + at, cpu: 16, pricePerHour: 1 }],
    })),
    jobs: { trace: 'jobs.csv' },
    services: ['web', 'api'].map((name, at) => ({
      name,
      datacenter: `site-${at % shards}`,
      demand: { series: 'traffic.csv' },
      replica: { capacity: 50, startup: '7m', cpu: 1 },
      scaler: { policy: 'predictive' },
    })),
    predictor: { model: 'last-value', step: '2h' },
  };
  return {
    scenario,
    files: {
      'scenario.json': scenario,
      'traffic.csv': trafficTable(randomSource(2), { days: 1, stepSeconds: 1800, mean: 300 }),
      'jobs.csv': taskTable(randomSource(3), { tasks, cores: 32 * shards, days: 1 }),
    },
  };
}

/** Starts `serve`, and resolves with the process and what it says of itself once it is ready. */
export async function serve(component, args, options) {
  const service = start(['serve', component, ...args], options);
  const [line] = await service.until(/^.*"msg":"ready".*$/m);
  return { ...service, ...JSON.parse(line), component };
}

/** A NATS server with a lasting store, and the services that a test adds to it. */
export async function startCluster({ natsArgs = [], env = {} } = {}) {
  const { folder, stop: removeStore } = serverFolder();
  const settings = { command: natsCommand(), store: folder, args: natsArgs };
  let server = await startNatsServer(settings);
  const { url } = server;
  const services = [];
  const add = async (component, ...args) => {
    const service = await serve(component, ['--nats', url, ...args], { env });
    services.push(service);
    return service;
  };
  return {
    url,
    add,
    addAll: (components, ...args) => Promise.all(components.map((component) => add(component, ...args))),
    async restartNats(whileDown) {
      await server.stop('SIGKILL');
      await whileDown?.();
      server = await startNatsServer({ ...settings, port: Number(new URL(url).port) });
    },
    async stop() {
      await Promise.all(services.map((service) => service.stop('SIGKILL')));
      await server.stop();
      await removeStore();
    },
  };
}

/** A cluster that lasts as long as the test. */
export async function testCluster(options) {
  const cluster = await startCluster(options);
  onTestFinished(() => cluster.stop());
  return cluster;
}

/** The same, with one process of each component. */
export async function clusterWith(components, ...args) {
  const cluster = await testCluster();
  const services = await cluster.addAll(components, ...args);
  return { cluster, services: Object.fromEntries(services.map((service) => [service.component, service])) };
}

export async function storedKeys(url, bucket) {
  const bus = await Bus.connect(url);
  try {
    return await (await Bucket.open(bus, bucket)).keys();
  } finally {
    await bus.close();
  }
}

/** A client of a gRPC service, whose methods return promises, or arrays for streams. */
export function grpcClient(port, { definition = ControlServiceDefinition, token, authority } = {}) {
  const Client = makeGenericClientConstructor(grpcMethods(definition), randomUUID());
  const client = new Client(
    `${authority ? 'localhost' : '127.0.0.1'}:${port}`,
    authority ? credentials.createSsl(authority) : credentials.createInsecure(),
  );
  const metadata = new Metadata();
  if (token) metadata.set('authorization', `Bearer ${token}`);
  const methods = Object.entries(definition.methods).map(([name, { requestType, responseStream }]) => [
    name,
    (fields = {}) => {
      const request = { ...requestType.decode(new Uint8Array(0)), ...fields };
      if (responseStream) return client[name](request, metadata).toArray();
      return new Promise((resolve, reject) =>
        client[name](request, metadata, (error, answer) => (error ? reject(error) : resolve(answer))),
      );
    },
  ]);
  return { ...Object.fromEntries(methods), close: () => client.close() };
}

/** What Submit takes, from a test's files. */
export function submission({ 'scenario.json': scenario, ...files }, fields) {
  const uploads = Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]);
  return { scenario: JSON.stringify(scenario), files: Object.fromEntries(uploads), ...fields };
}

export async function fetchSummary(api, id) {
  const pieces = await api.fetchResults({ id, files: ['summary.json'] });
  return JSON.parse(Buffer.concat(pieces.map(({ bytes }) => bytes)).toString());
}
