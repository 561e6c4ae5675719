# The shop under a Kubernetes HPA that is set too tight, with its latency and its cost. The data is synthetic.
services:
  - name: web
    demand: { series: shop-traffic.csv, unit: rps }
    replica:
      capacity: 50 # requests per second that one ready replica serves
      startup: 8m
      serviceTime: 80ms # for latency
      pricePerHour: 0.1 # for cost
    replicas: { min: 2, max: 60 }
    slo: { latency: 500ms }
    scaler: { policy: hpa, target: 0.89 }
