"""Chooses the control for one of a rule's settings, from its type, bounds and description."""

import math
from typing import Any, get_args

from imgui_bundle import imgui
from pydantic.fields import FieldInfo

from voxca.app.ui import widgets
from voxca.core.rule import Rule


def _bound(field: FieldInfo, *names: str) -> float | None:
    return next(
        (getattr(each, name) for each in field.metadata for name in names if hasattr(each, name)), None
    )


def setting(rule: Rule, key: str) -> Any:
    """Draws the control. Returns the value that the user gave it, or None."""
    field, value = type(rule).model_fields[key], getattr(rule, key)
    label, hint = key.replace("_", " ").capitalize(), field.description or ""
    low, high = _bound(field, "ge", "gt"), _bound(field, "le", "lt")
    choices = [each for each in get_args(field.annotation) if isinstance(each, str)]
    if isinstance(value, bool):
        return not value if widgets.checkbox(label, value, hint) else None
    if choices:
        return (widgets.segments if len(choices) <= 3 else widgets.combo)(label, choices, value, hint)
    if not isinstance(value, int | float) or low is None or high is None:
        return widgets.entry(label, str(value), hint)

    whole = isinstance(value, int) and field.annotation is not float
    margin = 1 if whole else (high - low) / 1e4  # keeps a slider inside a bound that is excluded
    low += margin * (_bound(field, "gt") is not None)
    high -= margin * (_bound(field, "lt") is not None)
    # A usual value that lies very near the low end needs a logarithmic scale to be reached.
    wide = low >= 0 and isinstance(field.default, int | float) and 0 < field.default < high / 30
    flags = imgui.SliderFlags_.logarithmic.value * wide
    name = widgets.row(label, hint)
    if whole:
        changed, value = imgui.slider_int(name, int(value), int(low), int(high), "%d", flags)
    else:
        digits = max(3 - math.floor(math.log10(high - low)), 1) + wide
        changed, value = imgui.slider_float(name, value, low, high, f"%.{digits}f", flags)
        value = round(value, digits)
    widgets.fill_slider(value, (low, high), wide)
    widgets.tip(hint)
    # A typed value is left as it is, so that the rule can say why it refuses one.
    typed = imgui.get_io().want_text_input
    return None if not changed else value if typed else min(max(value, low), high)
