import type { ErrorData } from '@cloudtick/kernel';
import { useEffect, useState } from 'preact/hooks';

const UNREACHABLE: ErrorData = { kind: 'run', message: 'The server does not answer. Is `cloudtick ui` still running?' };

/** Calls the server. It rejects with ErrorData. A Blob is uploaded, and any other body is posted as JSON. */
export async function ask<Answer>(path: string, body?: unknown): Promise<Answer> {
  const init =
    body instanceof Blob
      ? { method: 'PUT', body, headers: { 'content-type': 'application/octet-stream' } }
      : { method: 'POST', body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  const response = await fetch(`/api/${path}`, body === undefined ? {} : init).catch(() => Promise.reject(UNREACHABLE));
  const answer = await response.json();
  if (!response.ok) throw answer;
  return answer;
}

interface Asked<Answer> {
  answer?: Answer;
  error?: ErrorData;
  /** Whether the answer is still that to an earlier question. */
  isStale: boolean;
}

/** The answer to a question, asked again when it or `version` changes. The last answer stays until the next comes. */
export function useAnswer<Answer>(
  path: string | undefined,
  { body, delayMs = 0, version }: { body?: unknown; delayMs?: number; version?: string } = {},
): Asked<Answer> {
  const question = JSON.stringify([path, body, version]);
  const [last, setLast] = useState<{ question?: string; answer?: Answer; error?: ErrorData }>({});
  useEffect(() => {
    if (path === undefined) return undefined;
    let isWanted = true;
    const send = () =>
      ask<Answer>(path, body).then(
        (answer) => isWanted && setLast({ question, answer }),
        (error) => isWanted && setLast(({ answer }) => ({ question, answer, error })),
      );
    const timer = setTimeout(send, last.question ? delayMs : 0);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [question]);
  return { answer: last.answer, error: last.error, isStale: last.question !== question };
}
