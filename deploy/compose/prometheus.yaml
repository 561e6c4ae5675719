global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [rules.yaml]

scrape_configs:
  - job_name: cloudtick
    authorization: { credentials_file: token }
    # A Compose service's name resolves to all of its replicas.
    dns_sd_configs:
      - names: [coordinator, datacenter, scheduler, predictor, scaler, worker]
        type: A
        port: 9464
