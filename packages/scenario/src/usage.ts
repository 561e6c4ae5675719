/** The shares of its request that an instance uses as it starts and as it ends. */
export type Ramp = readonly [low: number, high: number];

export const PROFILE_NAMES = [
  'ingestion',
  'processing',
  'training',
  'inference',
  'etl',
  'analytics',
  'batch',
  'streaming',
] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

export type Profile = Record<'cpu' | 'memory' | 'gpu' | 'disk', Ramp>;

const UNUSED: Ramp = [0, 0];

/** CloudyGUI's usage profiles. */
export const PROFILES: Record<ProfileName, Profile> = {
  ingestion: { cpu: [0.4, 0.8], memory: [0.3, 0.6], gpu: UNUSED, disk: [0.7, 0.9] },
  processing: { cpu: [0.6, 0.9], memory: [0.5, 0.8], gpu: UNUSED, disk: [0.4, 0.7] },
  training: { cpu: [0.7, 1], memory: [0.6, 0.9], gpu: [0.8, 1], disk: [0.3, 0.6] },
  inference: { cpu: [0.5, 0.8], memory: [0.4, 0.7], gpu: [0.6, 0.9], disk: [0.2, 0.4] },
  etl: { cpu: [0.5, 0.9], memory: [0.4, 0.8], gpu: UNUSED, disk: [0.6, 0.9] },
  analytics: { cpu: [0.6, 0.9], memory: [0.7, 0.9], gpu: UNUSED, disk: [0.3, 0.6] },
  batch: { cpu: [0.7, 1], memory: [0.6, 0.9], gpu: UNUSED, disk: [0.5, 0.8] },
  streaming: { cpu: [0.4, 0.7], memory: [0.5, 0.8], gpu: UNUSED, disk: [0.6, 0.9] },
};

/** Each instance's ramps are shifted by one uniform draw, of up to this much either way. */
export const MOST_USAGE_OFFSET = 0.05;

/** The mean of min(1, low + (high - low) x p + offset) as progress p goes from `from` to `to`. */
export function meanShare(ramp: Ramp, offset: number, from: number, to: number): number {
  if (ramp === UNUSED) return 0;
  const first = ramp[0] + (ramp[1] - ramp[0]) * from + offset;
  const last = ramp[0] + (ramp[1] - ramp[0]) * to + offset;
  if (first >= 1) return 1;
  const clipped = last > 1 ? ((last - 1) * (last - 1)) / (2 * (last - first)) : 0;
  return (first + last) / 2 - clipped;
}
