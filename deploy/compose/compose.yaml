# NATS, every service, Prometheus and Grafana on one machine. See docs/deploying.md.
name: cloudtick

x-service: &service
  image: cloudtick:0.1.0
  build: { context: ../.., dockerfile: deploy/Dockerfile, target: cpu }
  pull_policy: build
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  volumes: [/tmp]
  cap_drop: [ALL]
  depends_on: [nats]
  environment:
    CLOUDTICK_NATS_URL: nats://nats:4222
    CLOUDTICK_NATS_USER: cloudtick
    CLOUDTICK_NATS_PASSWORD: ${CLOUDTICK_NATS_PASSWORD:?choose a password for NATS}
    CLOUDTICK_TOKEN: ${CLOUDTICK_TOKEN:?choose a token for metrics and the control API}
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 15s

services:
  nats:
    image: nats:2.10-alpine
    command: [-js, -sd, /data, --user, cloudtick, --pass, "${CLOUDTICK_NATS_PASSWORD:?choose a password for NATS}"]
    restart: unless-stopped
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats:/data"]

  coordinator:
    <<: *service
    command: [serve, coordinator, --host, 0.0.0.0, --metrics-port, "9464", --grpc-port, "50051", --patience, 10m]
    ports: ["127.0.0.1:50051:50051"]
  datacenter:
    <<: *service
    command: [serve, datacenter, --host, 0.0.0.0, --metrics-port, "9464"]
  scheduler:
    <<: *service
    command: [serve, scheduler, --host, 0.0.0.0, --metrics-port, "9464"]
  predictor:
    <<: *service
    command: [serve, predictor, --host, 0.0.0.0, --metrics-port, "9464"]
  scaler:
    <<: *service
    command: [serve, scaler, --host, 0.0.0.0, --metrics-port, "9464"]
  worker:
    <<: *service
    command: [serve, worker, --host, 0.0.0.0, --metrics-port, "9464"]
    deploy: { replicas: 2 }

  prometheus:
    image: prom/prometheus:v2.53.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    configs: [{ source: token, target: /etc/prometheus/token }]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/cloudtick/files/rules.yaml:/etc/prometheus/rules.yaml:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:11.3.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${CLOUDTICK_TOKEN}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/cloudtick.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/cloudtick.yaml:ro
      - ../helm/cloudtick/files/dashboards:/etc/grafana/dashboards:ro

configs:
  token: { content: "${CLOUDTICK_TOKEN}" }

volumes:
  nats:
  prometheus:
