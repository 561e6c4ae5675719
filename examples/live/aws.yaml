# An EC2 Auto Scaling group, sized by the requests that its load balancer counts.
tick: 1m
services:
  - name: web
    provider: { kind: aws, region: eu-west-1, group: web }
    demand:
      unit: count
      cloudwatch:
        region: eu-west-1
        namespace: AWS/ApplicationELB
        metric: RequestCount
        dimensions: { LoadBalancer: app/shop/0123456789abcdef }
    replica: { capacity: 100, startup: 4m }
    replicas: { min: 2, max: 40 }
    scaler: { policy: predictive, risk: 0.01 }
