# A busy day of generated jobs on hosts of two speeds, which now and then fail.
#   cloudtick compare examples/scheduling/cluster.yaml --schedulers fifo,easy,sjf,heft,priority,drf
datacenters:
  - hosts:
      - { name: new, count: 5, cpu: 128, memory: 512Gi, gpu: 8, speed: 1.5, failures: { every: 10d } }
      - { name: old, count: 7, cpu: 128, memory: 512Gi, gpu: 8, failures: { every: 10d } }
jobs:
  generate: { jobs: 400, window: 1d }
