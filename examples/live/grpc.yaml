# Needs adapter.js and any Prometheus on this machine. The query makes up a load that rises and falls each minute.
tick: 2s
services:
  - name: web
    provider: { kind: grpc, address: "127.0.0.1:50051", target: web, history: 0s }
    demand:
      prometheus: http://127.0.0.1:9090
      query: vector(500 + 400 * scalar(sin(vector(time() / 10))))
    replica: { capacity: 100, startup: 2s }
    replicas: { min: 1, max: 20 }
    scaler: { policy: threshold, cooldown: 0s }
