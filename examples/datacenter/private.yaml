# A private datacenter that moves VMs together and turns empty hosts off. Hosts and jobs sometimes fail.
datacenters:
  - hosts:
      - count: 16
        cpu: 64
        memory: 256Gi
        # Watts at idle, 10%, ... 100% load, from the SPECpower_ssj2008 result of an RS500A-E10-PS4 (AMD EPYC 7742).
        power: { watts: [51.4, 100, 109, 120, 131, 149, 161, 175, 189, 201, 214] }
        powerOff: { after: 10m, startup: 3m }
        failures: { every: 30d, repair: 4h }
    vms:
      - { name: workers, cpu: 16, memory: 64Gi, max: 64, scaler: { policy: threshold, up: 0.85, down: 0.6 } }
    vmPlacement: best-fit
    migration: { below: 0.3 }
    carbon: { gramsPerKwh: 350 }

jobs:
  retries: 1
  generate:
    jobs: 2000
    arrivals: weekly
    types:
      render: { duration: [30m, 4h], cpu: [4, 16], memory: [8Gi, 48Gi], failureRate: 0.05, tasks: { frame: batch } }
