import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A stand-in whose every answer differs from the last. `demand` queries it, and `questions` counts the queries. */
export async function driftingPrometheus() {
  let questions = 0;
  const server = createServer((_, response) => {
    const nowSeconds = Math.floor(Date.now() / 60_000) * 60;
    const values = Array.from({ length: 50 }, (_, at) => [nowSeconds - 60 * (50 - at), String(100 + at + questions)]);
    questions++;
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({ status: 'success', data: { resultType: 'matrix', result: [{ metric: {}, values }] } }),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const demand = { prometheus: `http://127.0.0.1:${server.address().port}`, query: 'traffic', last: '1h', step: '1m' };
  return { demand, questions: () => questions };
}
