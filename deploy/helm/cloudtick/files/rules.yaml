groups:
  - name: cloudtick
    rules:
      - alert: CloudtickProcessDown
        expr: up{job="cloudtick"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."
      - alert: CloudtickProcessNotReady
        expr: cloudtick_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.component }} at {{ $labels.instance }} cannot reach NATS."
      - alert: CloudtickNoCoordinator
        expr: count(cloudtick_ready{component="datacenter"}) unless count(cloudtick_ready{component="coordinator"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No coordinator is ready, so no run moves.
      - alert: CloudtickRunsWaiting
        expr: cloudtick_runs_waiting > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Runs are waiting for a service that is absent, or has another version or other plug-ins.
      - alert: CloudtickRunsStalled
        expr: cloudtick_runs_running > 0 and rate(cloudtick_ticks_total[5m]) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The coordinator at {{ $labels.instance }} has runs that are not paused, and completes no tick."
      - alert: CloudtickRecoveringOften
        expr: sum(increase(cloudtick_recoveries_total[30m])) > 5
        labels: { severity: warning }
        annotations:
          summary: Runs keep losing processes. Look for pods that are killed for memory.
      - alert: CloudtickRunsFailing
        expr: sum by (component) (increase(cloudtick_runs_ended_total{state="failed"}[15m])) > 0
        labels: { severity: info }
        annotations:
          summary: "Runs have failed. The {{ $labels.component }}'s log says why."
      - alert: CloudtickMixedVersions
        expr: count(count by (version) (cloudtick_ready)) > 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Services of different versions are running, and will not work together.
