import { RunError } from '@cloudtick/kernel';
import { Accepted, type RunSetup, type ServiceName, Setup } from '@cloudtick/protocol';
import type { Bus } from '@cloudtick/transport/nats';
import { objects } from './names.ts';

const ACCEPT_TIMEOUT_MS = 60_000;

export function putSetup(bus: Bus, run: string, { spec, series, files }: RunSetup): Promise<void> {
  return bus.put(objects.setup(run), Setup.encode({ specJson: JSON.stringify(spec), series, files }).finish());
}

export async function getSetup(bus: Bus, run: string): Promise<RunSetup> {
  const { specJson, series, files } = Setup.decode(await bus.get(objects.setup(run)));
  return { spec: JSON.parse(specJson), series, files };
}

/** Asks one process of `service` to take on some work, and returns that process's name. */
export async function handOver(bus: Bus, service: ServiceName, subject: string, request: Uint8Array): Promise<string> {
  const answer = await bus.request(subject, request, ACCEPT_TIMEOUT_MS);
  if (answer === 'nobody')
    throw new RunError(`No ${service} is connected to NATS.\n  Start one with: cloudtick serve ${service} --nats URL`);
  if (answer === 'silence') throw new RunError(`The ${service} did not answer within ${ACCEPT_TIMEOUT_MS / 1000} s.`);
  const { process, failure } = Accepted.decode(answer);
  if (failure !== undefined) throw new RunError(`The ${service} refused the run: ${failure}`);
  return process;
}

/** The other side of `handOver`. */
export function acceptWork(
  bus: Bus,
  process: string,
  subject: string,
  accept: (request: Uint8Array) => Promise<void>,
): void {
  bus.answer(subject, async (request) => {
    const failure = await accept(request).then(
      () => undefined,
      (cause: Error) => cause.message,
    );
    return Accepted.encode({ process, failure }).finish();
  });
}
