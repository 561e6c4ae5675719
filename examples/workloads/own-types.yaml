# Two job types of your own. The datacenter is sized to them.
jobs:
  retries: 1
  generate:
    jobs: 2000
    tasksPerJob: 4
    instancesPerTask: 3
    arrivals: bursty
    types:
      build:
        share: 3
        duration: [5m, 40m]
        cpu: [2, 16]
        memory: [4Gi, 32Gi]
        failureRate: 0.1
        tasks: { fetch: ingestion, compile: batch, test: processing } # each type waits for the one before
      fine_tune:
        share: 1
        duration: [1h, 6h]
        cpu: [4, 8]
        memory: [16Gi, 64Gi]
        gpu: [0.5, 4]
        tasks: { train: training }
        parents: [build]
        parentChance: 0.8
