# A web service and batch jobs share a Kubernetes cluster of spot VMs, which the cluster autoscaler sizes.
datacenters:
  - vms:
      - name: nodes
        type: m5.2xlarge # 8 cores and 32 GiB
        count: 2
        max: 40
        startup: 3m
        spot: { interruptEvery: 2d }
        scaler: { policy: cluster-autoscaler }

jobs:
  generate:
    jobs: 300
    tasksPerJob: 2
    window: 2d
    arrivals: daily
    types:
      report: { duration: [10m, 1h], cpu: [2, 8], memory: [4Gi, 16Gi] }

services:
  - name: web
    demand:
      generate: { mean: 800, duration: 2d, spikes: { every: 1d } }
    replica: { capacity: 100, startup: 30s, cpu: 2, memory: 4Gi }
    scaler: { policy: hpa, target: 0.6 }
