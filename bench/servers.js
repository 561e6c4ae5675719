import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { BIN } from './harness.js';

/** Starts node on `args`, and resolves once what it has printed matches `pattern`. */
export async function startUntil(args, pattern, stream = 'stdout') {
  const child = spawn(process.execPath, args, {
    stdio: ['ignore', ...['stdout', 'stderr'].map((name) => (name === stream ? 'pipe' : 'ignore'))],
  });
  const closed = once(child, 'close');
  const failed = closed.then(() => Promise.reject(new Error(`${args.join(' ')} has ended.`)));
  let output = '';
  while (!pattern.test(output)) output += (await Promise.race([once(child[stream], 'data'), failed]))[0];
  child[stream].resume();
  return { output, pid: child.pid, stop: () => child.kill() && closed };
}

/** Lends `use` a `cloudtick cluster`: its NATS URL, the address of its control API, and its process id. */
export async function withCluster(workers, use) {
  const { output, pid, stop } = await startUntil(
    [BIN, 'cluster', '--port', '0', '--workers', `${workers}`],
    /nats:\S+\n/,
  );
  try {
    return await use(/nats:\S+/.exec(output)[0], /control API +(\S+)/.exec(output)[1], pid);
  } finally {
    await stop();
  }
}
