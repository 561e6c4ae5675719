import * as z from 'zod';
import { duration, mebibytes, millis, share } from './units.ts';
import { PROFILE_NAMES } from './usage.ts';

export function range<Bound extends z.ZodType<number>>(bound: Bound) {
  return z
    .tuple([bound, bound], 'expected the least and the most, as in [4, 32]')
    .refine((bounds) => (bounds[0] as number) <= (bounds[1] as number), 'the least comes first');
}

export const jobType = z.strictObject({
  share: z.number().positive().default(1).describe('How common the type is, relative to the others.'),
  duration: range(duration).describe("The least and most time of a job, which is divided among the job's tasks."),
  failureRate: share.default(0).describe('The chance that a job fails.'),
  cpu: range(millis).describe("The least and most cores of a task, which are divided among the task's instances."),
  memory: range(mebibytes).prefault([0, 0]).describe('The same for memory.'),
  gpu: range(millis).prefault([0, 0]).describe('The same for GPUs.'),
  disk: range(mebibytes).prefault([0, 0]).describe('The same for disk.'),
  tasks: z
    .record(z.string().min(1), z.enum(PROFILE_NAMES))
    .refine((tasks) => Object.keys(tasks).length > 0, 'needs at least one task type')
    .default({ task: 'processing' })
    .describe('Task types, each with its usage profile.'),
  ordered: z.boolean().default(true).describe("Whether a task waits for the job's tasks of the types listed earlier."),
  parents: z.array(z.string()).default([]).describe('The job types that a job of this type may depend on.'),
  parentChance: share.default(0.5).describe('The chance that it does.'),
});

export type JobType = z.output<typeof jobType>;

const ANALYSIS = { data_collection: 'ingestion', analysis: 'batch', visualization: 'analytics' } as const;

/** The job types of the CloudyGUI paper. */
export const PAPER_JOB_TYPES: Record<string, z.input<typeof jobType>> = {
  data_processing: {
    share: 0.3,
    duration: ['30m', '180m'],
    failureRate: 0.05,
    cpu: [4, 32],
    memory: ['8Gi', '128Gi'],
    gpu: [0, 2],
    disk: ['100Gi', '500Gi'],
    tasks: { data_preparation: 'etl', processing: 'processing', aggregation: 'analytics' },
    parents: ['batch_processing', 'analytics'],
    parentChance: 0.4,
  },
  machine_learning: {
    share: 0.25,
    duration: ['120m', '720m'],
    failureRate: 0.1,
    cpu: [8, 64],
    memory: ['16Gi', '256Gi'],
    gpu: [1, 4],
    disk: ['200Gi', '1000Gi'],
    tasks: { data_preprocessing: 'etl', training: 'training', evaluation: 'inference' },
    parents: ['data_processing'],
    parentChance: 0.7,
  },
  web_service: {
    share: 0.2,
    duration: ['15m', '120m'],
    failureRate: 0.03,
    cpu: [2, 16],
    memory: ['4Gi', '32Gi'],
    disk: ['50Gi', '200Gi'],
    tasks: { frontend: 'streaming', backend: 'processing', database: 'ingestion' },
    ordered: false,
  },
  batch_processing: {
    share: 0.15,
    duration: ['60m', '360m'],
    failureRate: 0.07,
    cpu: [16, 128],
    memory: ['32Gi', '512Gi'],
    gpu: [0, 8],
    disk: ['500Gi', '2000Gi'],
    tasks: ANALYSIS,
    parents: ['analytics'],
    parentChance: 0.3,
  },
  analytics: {
    share: 0.1,
    duration: ['30m', '180m'],
    failureRate: 0.05,
    cpu: [4, 32],
    memory: ['16Gi', '128Gi'],
    gpu: [0, 2],
    disk: ['200Gi', '800Gi'],
    tasks: ANALYSIS,
    parents: ['data_processing', 'batch_processing'],
    parentChance: 0.5,
  },
};
