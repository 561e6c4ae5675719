rule_files: [../../deploy/helm/cloudtick/files/rules.yaml]
tests:
  - name: a healthy cluster raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="cloudtick", instance="a"}', values: 1x60 }
      - { series: 'cloudtick_ready{component="coordinator", instance="a", version="1"}', values: 1x60 }
      - { series: 'cloudtick_ready{component="datacenter", instance="b", version="1"}', values: 1x60 }
      - { series: 'cloudtick_runs_running{instance="a"}', values: 2x60 }
      - { series: 'cloudtick_runs_waiting{instance="a"}', values: 0x60 }
      - { series: 'cloudtick_ticks_total{instance="a"}', values: 0+1000x60 }
      - { series: 'cloudtick_recoveries_total{instance="a"}', values: 0x40 1x20 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 50m, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="cloudtick", instance="c"}', values: 0x60 }
      - { series: 'cloudtick_ready{component="coordinator", instance="a", version="1"}', values: 0x60 }
      - { series: 'cloudtick_ready{component="datacenter", instance="b", version="2"}', values: 1x60 }
      - { series: 'cloudtick_runs_running{instance="a"}', values: 2x60 }
      - { series: 'cloudtick_runs_waiting{instance="a"}', values: 1x60 }
      - { series: 'cloudtick_ticks_total{instance="a"}', values: 5000x60 }
      - { series: 'cloudtick_recoveries_total{instance="a"}', values: 0+1x60 }
      - { series: 'cloudtick_runs_ended_total{component="worker", state="failed"}', values: 0+1x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{alertname="CloudtickProcessDown"}', value: 1 }
          - { labels: '{alertname="CloudtickProcessNotReady"}', value: 1 }
          - { labels: '{alertname="CloudtickNoCoordinator"}', value: 1 }
          - { labels: '{alertname="CloudtickRunsWaiting"}', value: 1 }
          - { labels: '{alertname="CloudtickRunsStalled"}', value: 1 }
          - { labels: '{alertname="CloudtickRecoveringOften"}', value: 1 }
          - { labels: '{alertname="CloudtickRunsFailing"}', value: 1 }
          - { labels: '{alertname="CloudtickMixedVersions"}', value: 1 }
