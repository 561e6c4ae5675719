# The twin of moving-average.js. Try:
#   cloudtick run examples/shop.yaml --plugin examples/plugins/moving-average.py --set predictor.model=moving-average
from cloudtick import forecaster


@forecaster
def moving_average(history, horizon, *, steps=3):
    """Expects the mean of the last few steps."""
    recent = history[-steps:]
    return [sum(recent) / len(recent)] * horizon
