"""Dial settings as they are typed on the command line."""

import math

from voxca.core.errors import VoxcaError


def parse_setting(text: str) -> tuple[str, list[float]]:
    """The name and the values of `height=24` or `height=24,64`."""
    name, _, listed = text.partition("=")
    try:
        values = [float(word) for word in listed.split(",")]
    except ValueError:
        values = []
    if not name.strip() or not values or not all(map(math.isfinite, values)):
        raise VoxcaError(f"--set cannot be {text!r:.40}; write it like height=40 or lean=0.3")
    return name.strip().lower(), values


def parse_settings(texts: list[str]) -> dict[str, float]:
    """One value for each dial, from the --set flags of a command."""
    settings: dict[str, float] = {}
    for text in texts:
        name, values = parse_setting(text)
        if len(values) > 1 or settings.setdefault(name, values[0]) != values[0]:
            raise VoxcaError(
                f"--set gives dial {name!r:.40} several values; give one, with a full stop as its decimal "
                "point, or use voxca batch"
            )
    return settings
