# Three datacenters in one run. Each is a shard with its own scheduler, and can have a process to itself.
datacenters:
  - name: east
    hosts: [{ count: 4, cpu: 32, memory: 128Gi, pricePerHour: 1.5 }]
  - name: west
    hosts: [{ count: 2, cpu: 32, memory: 128Gi, pricePerHour: 1.2 }]
  - name: north
    hosts: [{ count: 2, cpu: 32, memory: 128Gi, pricePerHour: 0.9 }]

# These jobs name no datacenter, so each gets one by a seeded choice, weighted by capacity.
jobs:
  trace: shop-jobs.csv

services:
  - name: web
    datacenter: east
    demand: { series: shop-traffic.csv, unit: rps }
    replica: { capacity: 50, startup: 4m, cpu: 2, memory: 4Gi }
    scaler: { policy: threshold }
