# A web shop with daily traffic, and batch jobs on the same hosts. The data is synthetic.
# Everything but the work itself has a default. Paths are relative to this file.
version: 1
seed: 1
tick: 30s # how often the scaler decides

# Leave this out for as much cloud capacity as is asked for.
datacenters:
  - name: main
    hosts:
      - count: 6
        cpu: 32
        memory: 128Gi
        power: { idleWatts: 60, maxWatts: 260 } # for energy
        pricePerHour: 1.5 # for cost

jobs:
  trace: shop-jobs.csv # id,submit_s,runtime_s,cores
scheduler: { policy: fifo, placement: first-fit }

services:
  - name: web
    demand: { series: shop-traffic.csv, unit: rps } # timestamp,value
    replica:
      capacity: 50 # requests per second that one ready replica serves
      startup: 4m
      cpu: 2
      memory: 4Gi
    replicas: { min: 2, max: 60 }
    scaler: { policy: predictive, risk: 0.01 } # or { policy: threshold, up: 0.7, down: 0.4 }
