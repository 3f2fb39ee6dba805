"""The controls for a rule's keys and dials, chosen by their types, bounds and descriptions."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, get_args

from imgui_bundle import imgui
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from voxca.app.session.session import Session
from voxca.app.ui import widgets
from voxca.core.rule import Dial

_WIDEST_EVEN = 5000
"""A longer range has a logarithmic slider."""
_WHOLE_OVER = 10
"""A dial with a wider range moves in whole numbers."""


def of_rule(session: Session, keys: Sequence[str], in_a_row: bool = False) -> None:
    """The controls for some keys of the open world's rule."""
    rule = session.rule
    for index, key in enumerate(keys):
        if in_a_row and index:
            imgui.same_line()
        if (value := setting(rule, key)) is not None:
            with session.messages.catching():
                session.set_rule(rule.edited(**{key: value}))


def dials(
    shown: Mapping[str, Dial], turned: Mapping[str, float], usual: Mapping[str, float]
) -> tuple[str, float] | None:
    """A slider for each. Returns a name and its new value; after a right-click, its `usual` one."""
    moved = None
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing.value, widgets.em(0.2))
    for name, dial in shown.items():
        digits = 0 if dial.high - dial.low > _WHOLE_OVER else 2
        label, hint = name.replace("_", " ").capitalize(), f"{dial.description}\nRight-click resets it."
        before = turned.get(name, dial.value)
        value = widgets.slider(label, before, (dial.low, dial.high), f"%.{digits}f", hint.strip())
        value = usual[name] if imgui.is_item_clicked(1) else value and round(value, digits)
        if value is not None and value != before:
            moved = name, min(max(value, dial.low), dial.high)
    imgui.pop_style_var()
    imgui.spacing()
    return moved


def setting(table: BaseModel, key: str, label: str = "") -> Any:
    """Draws the control for a key of a rule or of one of its tables. Returns a new value, or None."""
    field, value = type(table).model_fields[key], getattr(table, key)
    label, hint = label or key.replace("_", " ").capitalize(), field.description or ""
    choices = [each for each in get_args(field.annotation) if isinstance(each, str)]
    if isinstance(value, bool):
        return not value if widgets.checkbox(label, value, hint) else None
    if choices:
        return (widgets.segments if len(choices) <= 3 else widgets.combo)(label, choices, value, hint)
    if isinstance(value, int | float | None) and (bounds := _bounds(field)):
        return _slider(label, value, bounds, field)
    return widgets.entry(label, str(value), hint)


@functools.cache
def _bounds(field: FieldInfo) -> tuple[float, float] | None:
    """A bound that is excluded is moved in a little. Those of `X | None` are those of X."""
    optional = [each for option in get_args(field.annotation) for each in get_args(option)[1:]]
    marks = field.metadata + [mark for each in optional for mark in getattr(each, "metadata", ())]
    names = ("ge", "gt", "le", "lt")
    limits = {name: getattr(mark, name) for mark in marks for name in names if hasattr(mark, name)}
    low, high = limits.get("ge", limits.get("gt")), limits.get("le", limits.get("lt"))
    if low is None or high is None:
        return None
    margin = 1 if field.annotation is int else (high - low) / 1e4
    return low + margin * ("gt" in limits), high - margin * ("lt" in limits)


def _slider(label: str, value: float | None, bounds: tuple[float, float], field: FieldInfo) -> float | None:
    (low, high), hint = bounds, field.description or ""
    # A usual value that lies very near the low end needs a logarithmic scale to be reached.
    near_low = isinstance(field.default, int | float) and 0 < field.default < high / 30
    wide = low >= 0 and (near_low or high > _WIDEST_EVEN)
    flags = imgui.SliderFlags_.logarithmic.value * wide
    name, shown = widgets.row(label, hint), low if value is None else value
    if isinstance(shown, int) and field.annotation is int:
        changed, shown = imgui.slider_int(name, shown, int(low), int(high), "%d", flags)
    else:
        digits = max(3 - math.floor(math.log10(high - low)), 0) + near_low
        form = "not set" if value is None else f"%.{digits}f"
        changed, shown = imgui.slider_float(name, shown, low, high, form, flags)
        shown = round(shown, digits)
    if value is not None:
        widgets.fill_slider(shown, bounds, wide)
    widgets.tip(hint)
    # A typed value is left as it is, so that the rule can say why it refuses one.
    typed = imgui.get_io().want_text_input
    return None if not changed else shown if typed else min(max(shown, low), high)
