# Reports what the predictive scaler would do to a Deployment. With --apply, it does it.
services:
  - name: web
    provider: { kind: kubernetes, namespace: shop, deployment: web } # beside an HPA, add mode: hpa-floor
    demand:
      prometheus: http://prometheus.monitoring:9090
      query: sum(rate(http_requests_total{job="web"}[2m]))
    replica: { capacity: 100, startup: 2m }
    replicas: { min: 2, max: 40 }
    scaler: { policy: predictive, risk: 0.01 }
