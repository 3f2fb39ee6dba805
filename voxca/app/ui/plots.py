"""The panel's drawer of plots: population by type, and step and frame time."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from voxca.app.session.meters import SAMPLES
from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.ui import theme, widgets
from voxca.app.ui.widgets import em
from voxca.core.look import rgb

_MOST_CURVES = 6
_QUICK_TO_COUNT = 2**25
"""Cells. The drawer starts shut on a larger world, and where the swatches need the room."""
_FEW_SWATCHES = 12
_SPECIES_COLOURS = ("#8fcf6b", "#f0bf5a", "#6db3f2", "#f27d72", "#c792ea", "#5fd7c4", "#f5a3cf", "#e4e8ec")
"""Their leaves are too alike to tell the curves apart."""
_POPULATION_HEIGHT, _SPECIES_HEIGHT, _TIME_HEIGHT = 6.4, 20, 3.8
"""In ems."""


class Curve(NamedTuple):
    label: str
    colour: str
    x: Sequence[float]
    y: Sequence[float]


def _short(count: float) -> str:
    return (
        f"{count / 1e6:.1f}M" if count >= 1e6 else f"{count / 1e3:.1f}k" if count >= 1e4 else f"{count:.0f}"
    )


def _legible(colour: str) -> str:
    """A dark colour, lightened to show on the plot."""
    lift = max(150 - max(rgb(colour)), 0)
    return "#" + bytes(part + lift for part in rgb(colour)).hex()


def _population_height(status: WorldStatus) -> float:
    """A landscape's tools are on another tab, which leaves room."""
    room = imgui.get_io().display_size.y - em(24)
    return max(min(em(_SPECIES_HEIGHT), room) * status.is_landscape, em(_POPULATION_HEIGHT))


class Plots:
    def __init__(self, state: State) -> None:
        self._state = state
        self._chosen: bool | None = None

    def height(self, status: WorldStatus) -> float:
        gap = imgui.get_style().item_spacing.y
        plots = _population_height(status) + em(_TIME_HEIGHT) + 2 * gap
        return imgui.get_frame_height() + gap + plots * self._is_open(status)

    def draw(self, status: WorldStatus) -> None:
        was_open = self._is_open(status)
        imgui.set_next_item_open(was_open)
        imgui.push_style_color(imgui.Col_.header.value, theme.colour(theme.CONTROL))
        if imgui.collapsing_header("Plots") != was_open:
            self._chosen = not was_open
        imgui.pop_style_color()
        if was_open:
            self._state.session.census.watched = True
            _plot("Population", self._populations(status), _population_height(status))
            counted = "Cells of each type, over the generations counted while this drawer is open."
            widgets.tip(
                "Living trees of each species, over the generations." * status.is_landscape or counted
            )
            _plot("Times", self._times(), em(_TIME_HEIGHT), (1 - SAMPLES, 0))
            widgets.tip(f"The last {SAMPLES} steps and frames.")

    def _is_open(self, status: WorldStatus) -> bool:
        if self._chosen is not None:
            return self._chosen
        if status.is_landscape:
            return True
        roomy = imgui.get_io().display_size.y > em(40)
        roomy &= not status.flat and len(status.tools) <= _FEW_SWATCHES
        return roomy and math.prod(status.size) <= _QUICK_TO_COUNT

    def _populations(self, status: WorldStatus) -> list[Curve]:
        samples = self._state.session.census.samples
        if not samples:
            return []
        generations = [generation for generation, _ in samples]
        latest = samples[-1][1]
        if status.is_landscape:
            colours = dict(zip(latest, itertools.cycle(_SPECIES_COLOURS)))
        else:
            looks = list(zip(status.type_names, status.palette, strict=False))[1:]
            colours = {name: look.colour for name, look in looks}
        present = [name for name in colours if any(totals.get(name) for _, totals in samples)]
        most = len(present) if status.is_landscape else _MOST_CURVES
        commonest = sorted(present, key=lambda name: (-latest.get(name, 0), name))[:most]
        return [
            Curve(
                f"{name} {_short(latest.get(name, 0))}",
                _legible(colours[name]),
                generations,
                [totals.get(name, 0) for _, totals in samples],
            )
            for name in present
            if name in commonest
        ]

    def _times(self) -> list[Curve]:
        curves = []
        for name, colour, timings in (
            ("step", theme.WARNING, self._state.session.playback.step_times),
            ("frame", theme.BLUE, self._state.frame_times),
        ):
            if samples := list(timings.samples.copy()):
                # One compile would otherwise flatten all the rest.
                clipped = np.minimum(samples, 3 * sorted(samples)[len(samples) * 9 // 10]).tolist()
                curves.append(
                    Curve(f"{name} {timings.typical:.2f} ms", colour, range(1 - len(samples), 1), clipped)
                )
        return curves


def _plot(name: str, curves: list[Curve], height: float, span: tuple[float, float] | None = None) -> None:
    """Curves from zero up, under a legend that gives their latest values."""
    imgui.invisible_button(name, imgui.ImVec2(imgui.get_content_region_avail().x, height))
    low, high, canvas = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.get_window_draw_list()
    canvas.add_rect_filled(low, high, theme.packed(theme.WELL), em(0.3))
    inset = em(0.4)
    imgui.push_font(None, theme.FONT_SIZE * 0.87)
    x, y = low.x + inset, low.y + inset / 2
    for curve in curves:
        width = imgui.calc_text_size(curve.label).x
        if x + width > high.x:
            x, y = low.x + inset, y + em()
        canvas.add_text((x, y), theme.packed(curve.colour), curve.label)
        x += width + em()
    top, bottom, left, right = y + em(1.3), high.y - inset, low.x + inset, high.x - inset
    imgui.pop_font()
    peak = max((max(curve.y) for curve in curves), default=0) or 1
    for curve in curves:
        xs = np.interp(curve.x, span or (curve.x[0], max(curve.x[-1], curve.x[0] + 1)), (left, right))
        ys = np.interp(curve.y, (0, peak), (bottom, top))
        points = np.column_stack((xs, ys)).tolist()
        canvas.add_polyline(points, theme.packed(curve.colour), thickness=em(0.1), flags=0)
