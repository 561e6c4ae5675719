import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client, credentials } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { withCluster } from '../servers.js';

const STEPS = 200;

/** A client made from proto/ alone, as one in another language would be. */
function controlClient(address) {
  const root = protobuf.loadSync(fileURLToPath(new URL('../../proto/cloudtick/v1/control.proto', import.meta.url)));
  const { methods } = root.resolveAll().lookupService('ControlService');
  const client = new Client(address, credentials.createInsecure());
  const call = (name, request) => {
    const { resolvedRequestType: sent, resolvedResponseType: answered, responseStream } = methods[name];
    const args = [
      `/cloudtick.v1.ControlService/${name}`,
      () => sent.encode(request).finish(),
      (bytes) => answered.decode(bytes),
      request,
    ];
    return responseStream
      ? client.makeServerStreamRequest(...args).toArray()
      : promisify(client.makeUnaryRequest).apply(client, args);
  };
  return { call, close: () => client.close() };
}

async function timed(work, repeats = 1) {
  const startedAt = performance.now();
  for (let repeat = 0; repeat < repeats; repeat++) await work();
  return { seconds: (performance.now() - startedAt) / 1000 / repeats };
}

export default function controlApi(bench) {
  return withCluster(0, async (url, address) => {
    const { call, close } = controlClient(address);
    const trace = bench.tasks(250_000, 100);
    const scenario = { datacenters: [{ hosts: [{ count: 100, cpu: 32 }] }], scheduler: { interval: '5m' } };
    const jobs = {
      scenario: JSON.stringify({ ...scenario, jobs: { trace: 'jobs.csv' } }),
      files: { 'jobs.csv': readFileSync(trace) },
    };
    const wholeRun = async () => {
      const { id } = (await call('Submit', jobs)).run;
      await call('Watch', { id });
      await call('FetchResults', { id });
    };
    const file = bench.scenario('control-api', { ...scenario, jobs: { trace } });
    await bench.measure('Submit, watch and fetch 250,000 tasks', () => timed(wholeRun), {
      against: { unit: 'of `run --nats`', work: () => bench.cloudtick(['run', file, '--nats', url]) },
    });

    const web = { demand: { series: 'traffic.csv' }, scaler: { policy: 'threshold' } };
    const files = { 'traffic.csv': readFileSync(bench.traffic(30, 300)) };
    const { id } = (await call('Submit', { scenario: JSON.stringify({ services: [web] }), files, paused: true })).run;
    await call('Pause', { id });
    await bench.measure('One Step call', () => timed(() => call('Step', { id }), STEPS), { against: null });
    await call('Cancel', { id });
    close();
  });
}
