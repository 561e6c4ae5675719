"""A plug-in's functions, and the running policies that are made of them."""

import inspect
import json
import math
import pickle
import sys
from array import array
from types import ModuleType, SimpleNamespace

from .cluster import Cluster
from .wire import float_column, read_column

ARGUMENTS = {
    "scaler": ("metrics", "target", "forecast", "state"),
    "forecaster": ("history", "horizon", "step_ms", "origin_ms", "state"),
    "scheduler": ("waiting", "cluster", "now_ms", "ended", "state"),
}
MODULE_NAME = "cloudtick_plugin"


class Misuse(Exception):
    """A mistake that needs no traceback to be understood."""


def run_module(code):
    """Each policy gets a module of its own, so that no global carries over from one run to the next."""
    module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
    module.__file__ = code.co_filename
    exec(code, vars(module))
    return module


def functions_in(module):
    """The marked functions, by kind and by their name in scenarios."""
    marked = (each for each in vars(module).values() if inspect.isfunction(each) and hasattr(each, "cloudtick_kind"))
    return {(function.cloudtick_kind, function.__name__.replace("_", "-")): function for function in marked}


def signature_of(function):
    """The arguments that the function wants, and its parameters with their defaults."""
    known = ARGUMENTS[function.cloudtick_kind]
    wanted, defaults = [], {}
    for name, argument in inspect.signature(function).parameters.items():
        if argument.kind is argument.POSITIONAL_OR_KEYWORD and name in known:
            wanted.append(name)
        elif argument.kind is argument.KEYWORD_ONLY and argument.default is not argument.empty:
            defaults[name] = argument.default
        else:
            raise Misuse(
                f'{function.__name__} cannot be given "{name}". It may take {", ".join(known)}; '
                "parameters come after a * and have defaults"
            )
    return wanted, defaults


def offer(kind, name, function):
    wanted, defaults = signature_of(function)
    return {
        "kind": kind,
        "name": name,
        "description": (inspect.getdoc(function) or "").split("\n")[0],
        "defaults_json": json.dumps(defaults, allow_nan=False),
        "wants_forecast": "forecast" in wanted,
    }


class Policy:
    """One running policy. Each public method answers the PluginCall of its name."""

    def __init__(self, wire, code, create):
        self._module = run_module(code)
        self._function = functions_in(self._module)[create.kind, create.name]
        self._wanted, _ = signature_of(self._function)
        self._params = json.loads(create.params_json)
        self._facts = json.loads(create.facts_json, object_hook=lambda facts: SimpleNamespace(**facts))
        # Saved as one, so that a task which the state refers to stays the same object.
        self._kept = pickle.loads(create.saved) if create.HasField("saved") else ({}, {}, {})
        self._state, waiting, running = self._kept
        self._cluster = Cluster(wire, waiting, running)
        self._history = array("d")

    def save(self, _request):
        sys.modules[MODULE_NAME] = self._module
        try:
            return {"saved": pickle.dumps(self._kept)}
        except Exception as cause:
            raise Misuse(f"the state of {self._function.__name__} cannot be pickled for a checkpoint: {cause}")

    def scale(self, turn):
        forecast = None
        if turn.HasField("forecast"):
            ahead = turn.forecast
            median, upper = read_column(ahead.median), read_column(ahead.upper)
            forecast = SimpleNamespace(start_ms=ahead.start_ms, step_ms=ahead.step_ms, median=median, upper=upper)
        result = self._call(metrics=turn, target=self._facts, forecast=forecast)
        parts = result if isinstance(result, tuple) else (result,)
        wish = {"reason": self._function.__name__, **dict(zip(("replicas", "reason", "inputs"), parts))}
        if not hasattr(wish.get("replicas"), "__float__"):
            raise Misuse(f"{self._function.__name__} returned {result!r}, which is not a number of replicas")
        inputs = {name: float(value) for name, value in wish.get("inputs", {}).items()}
        return {"wish": {**wish, "replicas": float(wish["replicas"]), "inputs": inputs}}

    def forecast(self, turn):
        self._history = self._history[turn.keep_from : turn.keep_to] + read_column(turn.values)
        horizon = self._facts.horizon
        # A copy, which the function is free to change.
        result = self._call(history=self._history[:], horizon=horizon, step_ms=turn.step_ms, origin_ms=turn.origin_ms)
        named = result if isinstance(result, dict) else {"median": result}
        columns = {name: named.get(name) for name in ("median", "upper") if name == "median" or name in named}
        for values in columns.values():
            if not hasattr(values, "__len__") or len(values) != horizon or not all(map(math.isfinite, values)):
                raise Misuse(f"{self._function.__name__} must return {horizon} finite numbers, not {values!r:.200}")
        return {"predicted": {"count": horizon, **{name: float_column(values) for name, values in columns.items()}}}

    def schedule(self, turn):
        self._call(**self._cluster.begin(turn))
        return {}

    def _call(self, **arguments):
        sys.modules[MODULE_NAME] = self._module
        arguments["state"] = self._state
        return self._function(*(arguments[name] for name in self._wanted), **self._params)
