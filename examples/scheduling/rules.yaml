# The CloudyGUI paper's scheduler in full: priorities that age and preempt, with every rule around them.
datacenters:
  - hosts:
      - { name: gpu, count: 6, cpu: 128, memory: 512Gi, gpu: 16 }
      - { name: general, count: 6, cpu: 128, memory: 512Gi, gpu: 8 }
jobs:
  generate: { jobs: 400, window: 1d }
scheduler:
  policy: priority
  aging: 5m
  preempt: true
  admission: { maxWaiting: 500, exemptPriority: 1 }
  reservations:
    - { priority: 1, share: 0.1 }
  pools:
    - { groups: [gpu], jobTypes: [machine_learning], affinity: require }
  defragment: { every: 5m }
