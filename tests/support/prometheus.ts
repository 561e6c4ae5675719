import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort, program, serverFolder } from './programs.ts';

/**
 * A real Prometheus that scrapes `targets` (each `127.0.0.1:port`) twice a second, as the job "test".
 * `history` is OpenMetrics text to backfill, and `config` adds to its configuration.
 */
export async function startPrometheus({ targets = [], history, config = {} } = {}) {
  const { folder, start, stop } = serverFolder();
  const settings = {
    global: { scrape_interval: '500ms', evaluation_interval: '1s' },
    scrape_configs: [{ job_name: 'test', scrape_interval: '500ms', static_configs: [{ targets }] }],
    ...config,
  };
  writeFileSync(join(folder, 'prometheus.yml'), JSON.stringify(settings));
  if (history) {
    writeFileSync(join(folder, 'history.txt'), history);
    const backfill = ['tsdb', 'create-blocks-from', 'openmetrics', '--max-block-duration=500h', 'history.txt', 'data'];
    await promisify(execFile)(program('promtool'), backfill, { cwd: folder });
  }
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
  await start('prometheus', flags, async () => (await fetch(`${url}/-/ready`)).ok);

  /** The series of an instant query. */
  async function query(expression) {
    const reply = await (await fetch(`${url}/api/v1/query?${new URLSearchParams({ query: expression })}`)).json();
    if (reply.status !== 'success') throw new Error(`${expression}: ${reply.error}`);
    return reply.data.result;
  }
  return { url, query, stop };
}
