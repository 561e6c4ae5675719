# The experiment of the S-CSRSA paper: ten one-core VMs of 515 MIPS, and tasks with random QoS needs.
#   cloudtick compare examples/scheduling/s-csrsa.yaml --schedulers qddn,s-csrsa --seeds 30
datacenters:
  - vms:
      - { count: 10, cpu: 1 }
jobs:
  # Our own lengths, from 10,000 to 50,000 million instructions, as run times at 515 MIPS.
  trace: s-csrsa-20.csv
scheduler:
  policy: s-csrsa
  qos:
    standardised: true
    dimensions:
      - { name: speed, weight: 0.123 }
      - { name: bandwidth, weight: 0.292 }
      - { name: stability, weight: 0.319 }
      - { name: length, weight: 0.266 }
    tasks: { uniform: [0, 1] }
    # We lack the paper's table of VMs, and the verdict depends on this range.
    nodes: { uniform: [0.5, 1] }
