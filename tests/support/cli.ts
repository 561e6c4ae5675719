import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = `${ROOT}dist/cloudtick.js`;

/** Starts the built command. `until` resolves once its output matches, and rejects if it exits first. */
export function start(args, { bin = BIN, ...options } = {}) {
  const child = spawn(process.execPath, [bin, ...args], { ...options, env: { ...process.env, ...options.env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      child.emit('output');
    });
  }
  const exited = once(child, 'close').then(([status]) => ({ status, ...output }));
  const until = (pattern) =>
    new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(output.stdout + output.stderr);
        if (match) resolve(match);
      };
      child.on('output', look);
      look();
      exited.then(() => reject(new Error(`Exited before ${pattern}:\n${output.stderr}`)));
    });
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  return { child, output, exited, until, stop };
}

export function cloudtick(args, cwd, env) {
  return start(args, { cwd, env }).exited;
}

/** What a command that must succeed prints under --json. */
export async function cloudtickJson(args, cwd, env) {
  const { status, stdout, stderr } = await cloudtick([...args, '--json'], cwd, env);
  if (status !== 0) throw new Error(`cloudtick ${args.join(' ')} exited with ${status}:\n${stderr}`);
  return JSON.parse(stdout);
}
