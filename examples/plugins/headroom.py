# The twin of headroom.js. Try:
#   cloudtick compare examples/shop.yaml --plugin examples/plugins/headroom.py --scalers threshold,headroom
import math

from cloudtick import scaler


@scaler
def headroom(metrics, target, state, *, margin=0.25, hold_minutes=10):
    """Keeps a fixed margin above the recent peak of demand."""
    if metrics.now_ms >= state.get("until_ms", 0) or metrics.demand >= state["peak"]:
        state.update(peak=metrics.demand, until_ms=metrics.now_ms + hold_minutes * 60_000)
    replicas = math.ceil(state["peak"] * (1 + margin) / target.capacity)
    return replicas, "a margin above the peak", {"peak": state["peak"]}
