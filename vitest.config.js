import { defineConfig } from 'vitest/config';

const slow = { testTimeout: 120_000, hookTimeout: 180_000, expect: { poll: { timeout: 90_000 } } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{packages,services,apps}/*/src/**/*.test.ts', 'engine/src/**/*.test.ts'],
          ...slow,
        },
      },
      // These need programs or data that a fresh machine lacks. .ci/run installs them and runs every project.
      ...['conformance', 'integration'].map((name) => ({
        test: { name, include: [`tests/${name}/**/*.test.ts`], ...slow },
      })),
      {
        test: {
          name: 'system',
          include: ['tests/**/*.test.ts'],
          exclude: ['tests/{conformance,integration}/**'],
          ...slow,
        },
      },
    ],
  },
});
