import { DAY_MS } from '@cloudtick/kernel';

/** Input past one of these is refused. */
export const LIMITS = {
  scenarioBytes: 4_000_000,
  tasks: 100_000_000,
  hosts: 1_000_000,
  datacenters: 1000,
  services: 10_000,
  replicas: 1_000_000,
  samples: 20_000_000,
  /** In one file. */
  series: 100_000,
  columns: 10_000,
  lineBytes: 2_000_000,
  jsonBytes: 256_000_000,
  unpackedBytes: 20_000_000_000,
  gzipRatio: 250,
  ticks: 200_000_000,
  timeMs: 36_500 * DAY_MS,
  /** Millicores or MiB in one node or request; what fits a 32-bit column with room for sums. */
  amount: 2_000_000_000,
} as const;
