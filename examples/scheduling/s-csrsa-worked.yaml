# The worked example of the S-CSRSA paper: t2 goes to v4, t3 to v2 and t1 to v3 (nodes 3, 1 and 2).
# The weights are the paper's. The values are synthetic, fitted to give the scores that it prints.
datacenters:
  - hosts:
      - { name: v1, cpu: 1, qos: { speed: 0.705, bandwidth: 0.817, stability: 0.356, length: 0.638 } }
      - { name: v2, cpu: 1, qos: { speed: 0.648, bandwidth: 0.991, stability: 0.943, length: 0.772 } }
      - { name: v3, cpu: 1, qos: { speed: 1.000, bandwidth: 0.784, stability: 0.839, length: 0.772 } }
      - { name: v4, cpu: 1, qos: { speed: 0.746, bandwidth: 0.752, stability: 0.933, length: 0.878 } }
      - { name: v5, cpu: 1, qos: { speed: 0.563, bandwidth: 0.257, stability: 0.179, length: 0.805 } }
jobs:
  trace: s-csrsa-worked.csv
scheduler:
  policy: s-csrsa
  qos:
    standardised: true
    dimensions:
      - { name: speed, weight: 0.123 }
      - { name: bandwidth, weight: 0.292 }
      - { name: stability, weight: 0.319 }
      - { name: length, weight: 0.266 }
