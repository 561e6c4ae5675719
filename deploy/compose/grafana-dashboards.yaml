apiVersion: 1
providers:
  - { name: Cloudtick, type: file, options: { path: /etc/grafana/dashboards } }
