import type { Logger } from 'pino';

export type { Logger };

export const LOG_LEVELS = ['silent', 'error', 'warn', 'info', 'debug', 'trace'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** JSON lines on stderr, which leaves stdout to results. */
export async function createLogger(name: string, level: LogLevel): Promise<Logger> {
  const { default: pino } = await import('pino');
  return pino({ name, level }, pino.destination({ dest: 2, sync: true }));
}
