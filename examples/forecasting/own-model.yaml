# Scales the shop with a model that was trained in Python, by export-xgboost.py.
measureFrom: 6d # the model has seen the days before
services:
  - name: web
    demand: { series: ../shop-traffic.csv, unit: rps }
    replica: { capacity: 50, startup: 4m }
    scaler: { policy: predictive }
predictor:
  onnx: own-model.onnx
  step: 5m # the step that it was trained on
  lags: 12
