"""Rules near a given one. They keep its channels and its shorthand, so they keep its symmetry too."""

import re
from typing import Any

import numpy as np

from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.taps import MAX_WEIGHT
from voxca.core.expressions import LONGEST

_SHARE = 0.25
"""Of the lines of a rule, how many change."""
_SPREAD = 0.25
"""The standard deviation of the logarithm of a change."""


def mutated(rule: GrowthRule, rng: np.random.Generator) -> GrowthRule:
    """Nudges some weights, biases and chance windows."""
    data = rule.plain()
    entries = [entry for kernel in data.get("kernels", ()) for entry in kernel["taps"]]
    for entry in entries:
        # A weight of 1 carries a value along or remembers it; any change to it is a drastic one.
        if rng.random() < _SHARE and (entry.get("weight", 1) != 1 or len(entries) * rng.random() < 1):
            entry["weight"] = _scaled(entry.get("weight", 1), rng)
    for channel in data["channels"]:
        if "bias" in channel and rng.random() < 2 * _SHARE:
            channel["bias"] = _scaled(channel["bias"], rng)
    for entry in entries:
        if entry.get("every") and rng.random() < _SHARE:
            entry["phase"] = round(rng.random(), 2)
    _move_window_edges(data, rng)
    return rule.edited(**data)


def _scaled(value: Any, rng: np.random.Generator) -> Any:
    factor = rng.lognormal(0, _SPREAD)
    return [_times(each, factor) for each in value] if isinstance(value, list) else _times(value, factor)


def _times(value: float | str, factor: float) -> float | str:
    if not isinstance(value, str):
        return float(f"{np.clip(value * factor, -MAX_WEIGHT, MAX_WEIGHT):.4g}")
    before = re.fullmatch(r"([\d.]+) \* \(([^()]*)\)", value)
    factor, inner = (factor * float(before[1]), before[2]) if before else (factor, value)
    scaled = f"{factor:.3f} * ({inner})"
    return scaled if len(scaled) <= LONGEST else value


def _move_window_edges(data: dict[str, Any], rng: np.random.Generator) -> None:
    """Windows on one channel move together and keep their order, so that a tip still takes just one move."""
    windows: dict[str, list[list[float]]] = {}
    for kernel in data.get("kernels", ()):
        chancy = [entry["chance"] for entry in kernel["taps"] if "chance" in entry]
        windows.setdefault(kernel["read"], []).extend(chancy)
    for group in windows.values():
        if any(isinstance(edge, str) for window in group for edge in window):
            continue  # its dials move these
        edges = sorted({0.0, 1.0, *(edge for window in group for edge in window)})
        if group and rng.random() < 2 * _SHARE:
            ends = np.cumsum([0, *(np.diff(edges) * rng.lognormal(0, 2 * _SPREAD, len(edges) - 1))])
            moved = dict(zip(edges, np.round(ends / ends[-1], 4).tolist(), strict=True))
            for window in group:
                window[:] = [moved[edge] for edge in window]
