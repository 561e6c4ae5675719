import { DAY_MS, suggest } from '@cloudtick/kernel';
import * as z from 'zod';
import { jobType, range } from './job-types.ts';
import { LIMITS } from './limits.ts';
import { traceOptions } from './reading.ts';
import { duration, period, share } from './units.ts';

export const ARRIVAL_PATTERNS = ['uniform', 'daily', 'weekly', 'bursty'] as const;
export type ArrivalPattern = (typeof ARRIVAL_PATTERNS)[number];

const count = (most: number) => z.int().min(1).max(most, `is past the limit of ${most}`);

export const generate = z
  .strictObject({
    jobs: count(LIMITS.tasks).default(10_000).describe('How many jobs to make.'),
    tasksPerJob: count(100).default(5).describe('The most tasks in a job. The number is uniform from 1 to this.'),
    instancesPerTask: count(1000).default(5).describe('The same for the instances of a task.'),
    users: count(1_000_000).default(10).describe('How many users the jobs belong to, for fair sharing.'),
    window: period
      .optional()
      .describe("The time over which jobs arrive. By default 7d, or with `like` what keeps the trace's rate."),
    arrivals: z
      .enum(ARRIVAL_PATTERNS)
      .optional()
      .describe("How arrivals are spread over the window. By default uniform, or with `like` as the trace's are."),
    parentBuffer: duration
      .refine((ms) => ms <= DAY_MS, 'is past the limit of 1d')
      .prefault('1m')
      .describe("The least time from the end of a job's last parent to its start."),
    types: z
      .record(z.string().min(1), jobType)
      .refine((types) => Object.keys(types).length > 0, 'needs at least one job type')
      .optional()
      .describe("Job types by name. By default, the CloudyGUI paper's five."),
    qos: z
      .record(z.string(), range(z.number()))
      .default({})
      .describe('For each quality-of-service dimension, the least and the most that a task asks for.'),
    like: z.string().min(1).optional().describe('A trace to resemble, in place of job types.'),
  })
  .superRefine(({ types = {} }, context) => {
    const names = Object.keys(types);
    for (const [name, { parents }] of Object.entries(types)) {
      for (const parent of parents.filter((each) => !names.includes(each))) {
        const message = `"${parent}" is not a job type\n${suggest(parent, names)}`;
        context.addIssue({ code: 'custom', path: ['types', name, 'parents'], message });
      }
    }
  });

export const jobs = z
  .strictObject({
    trace: z.string().min(1).optional().describe('A file of jobs.'),
    generate: generate.optional().describe('Synthetic jobs, in place of a trace.'),
    spanNodes: z
      .boolean()
      .optional()
      .describe("Whether a task's cores may be spread over nodes. By default, only in logs of parallel machines."),
    startup: duration.prefault('0s').describe("How long an instance's container holds its room before it starts work."),
    failureRate: z
      .union([share, z.record(z.string(), share)], 'expected a share from 0 to 1, or one for each job type')
      .optional()
      .describe('The chance that a job fails: one figure, or one for each job type by name.'),
    retries: z.int().min(0).max(1000).default(0).describe('How often an instance that fails is tried again.'),
    restarts: z
      .int()
      .min(0)
      .max(1000)
      .default(20)
      .describe('How often an instance starts again after losing its machine, before its job fails.'),
    ...traceOptions.shape,
  })
  .refine(({ trace, generate }) => (trace === undefined) !== (generate === undefined), {
    message: 'needs either "trace" or "generate"',
  });

export type Jobs = z.output<typeof jobs>;
export type GenerateOptions = z.output<typeof generate>;
