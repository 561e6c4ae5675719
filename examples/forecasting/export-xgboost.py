"""Trains XGBoost on the shop's first six days, and writes own-model.onnx for Cloudtick.

Needs numpy, scikit-learn, xgboost and onnxmltools.
"""
from pathlib import Path

import numpy as np
import onnxmltools
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType

LAGS = 12
here = Path(__file__).parent
values = np.loadtxt(here.parent / "shop-traffic.csv", delimiter=",", skiprows=1, usecols=1, dtype=np.float32)
values = values[: 6 * 288]

# Each row holds raw values, oldest first, and its target is the value that follows.
rows = np.lib.stride_tricks.sliding_window_view(values[:-1], LAGS)
model = xgboost.XGBRegressor(n_estimators=40, max_depth=3, learning_rate=0.2).fit(rows, values[LAGS:])

onnx = onnxmltools.convert_xgboost(model, name="shop", initial_types=[("input", FloatTensorType([None, LAGS]))])
(here / "own-model.onnx").write_bytes(onnx.SerializeToString())
