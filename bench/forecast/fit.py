"""The work of fit.ts, done by XGBoost on one thread."""
import json, sys, time
import numpy as np, xgboost

rows = np.array(json.load(open(sys.argv[1])), dtype=np.float32)
inputs, targets = rows[:, 1:].copy(), rows[:, 0].copy()
started = time.perf_counter()
table = xgboost.QuantileDMatrix(inputs, targets, nthread=1)
booster = xgboost.train(dict(max_depth=6, eta=0.1, tree_method="hist", nthread=1), table, num_boost_round=100)
seconds = time.perf_counter() - started
print(json.dumps(dict(seconds=seconds, mse=float(np.mean((booster.predict(table) - targets) ** 2)))))
