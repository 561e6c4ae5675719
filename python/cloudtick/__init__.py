"""Policies for Cloudtick, in Python. Mark a function, and name its file with --plugin.

A function takes whichever of its kind's arguments it needs, by name. Its keyword-only arguments are
its parameters in a scenario. `state` is a dict that lasts for the run and is saved in checkpoints.
"""

__all__ = ["forecaster", "scaler", "scheduler"]


def scaler(function):
    """Takes metrics, target, forecast, state. Returns replicas, (replicas, reason) or (replicas, reason, inputs)."""
    function.cloudtick_kind = "scaler"
    return function


def forecaster(function):
    """Takes history, horizon, step_ms, origin_ms, state. Returns `horizon` values, or a dict of median and upper."""
    function.cloudtick_kind = "forecaster"
    return function


def scheduler(function):
    """Takes waiting, cluster, now_ms, ended, state. Acts through the cluster."""
    function.cloudtick_kind = "scheduler"
    return function
