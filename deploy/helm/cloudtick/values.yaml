image:
  # Build deploy/Dockerfile and push it to a registry of yours.
  repository: cloudtick
  # By default, the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret with the keys `token` (for metrics and the control API) and `nats-password` (for the chart's NATS).
# Without one, the chart makes its own and keeps it across upgrades. Name one if you use `helm template`.
existingSecret: ""

cluster:
  # False leaves out NATS and the services, for an installation that only runs `live`.
  enabled: true
  logLevel: info
  # How long a run waits for a pod that it has lost.
  patience: 10m
  # How long results and checkpoints that nobody collects stay in NATS.
  retain: 7d
  # The hosts that submitted scenarios may query.
  allowHosts: []
  # Plug-ins by file name, as given by --set-file 'cluster.plugins.my-policy\.js=my-policy.js'.
  plugins: {}
  # A kubernetes.io/tls Secret, for TLS on the control API.
  grpcTlsSecret: ""

# Each process uses one core. Each also takes nodeSelector, tolerations, affinity and env.
services:
  coordinator:
    replicas: 1
    resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { cpu: "2", memory: 2Gi } }
  datacenter:
    replicas: 2
    resources: { requests: { cpu: 500m, memory: 512Mi }, limits: { cpu: "2", memory: 4Gi } }
  scheduler:
    replicas: 2
    resources: { requests: { cpu: 500m, memory: 512Mi }, limits: { cpu: "2", memory: 4Gi } }
  predictor:
    replicas: 1
    resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { cpu: "2", memory: 2Gi } }
    gpu:
      # Runs the predictor from the image's `cuda` target, with one GPU for each pod.
      enabled: false
      tagSuffix: -cuda
      resource: nvidia.com/gpu
      runtimeClassName: ""
  scaler:
    replicas: 1
    resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { cpu: "2", memory: 1Gi } }
  worker:
    replicas: 2
    resources: { requests: { cpu: "1", memory: 1Gi }, limits: { cpu: "2", memory: 4Gi } }

nats:
  image: nats:2.10-alpine
  storage: { size: 20Gi, className: "" }
  resources: { requests: { cpu: 250m, memory: 512Mi }, limits: { cpu: "2", memory: 2Gi } }
  external:
    # A server of your own with JetStream, in place of the chart's: nats://host:4222 or tls://host:4222.
    url: ""
    # A Secret, and which of its keys hold what. Leave out those that it lacks.
    secret: ""
    keys: { user: "", password: "", token: "", creds: "", ca: "", cert: "", key: "" }

# The first two need the Prometheus operator, and the third Grafana's dashboard sidecar.
monitoring:
  serviceMonitor: { enabled: false, interval: 15s }
  rules: { enabled: false }
  dashboards: { enabled: false }
  # Added to all three, for the operator's selectors.
  labels: {}

live:
  enabled: false
  apply: false
  nats: false
  scenario: {}
  env: []
  volumes: []
  volumeMounts: []
  serviceAccountAnnotations: {}
  existingClaim: ""
  # For hpa-floor, each workload's HPA, where their names differ.
  hpas: {}
  resources: { requests: { cpu: 100m, memory: 512Mi }, limits: { cpu: "2", memory: 2Gi } }
