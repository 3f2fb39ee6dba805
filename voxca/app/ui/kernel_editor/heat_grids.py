"""The editor's two heat maps: which channels feed which, and the slices of one kernel."""

from collections.abc import Sequence
from itertools import product

from imgui_bundle import imgui

from voxca.app.ui import theme, widgets
from voxca.app.ui.kernel_editor.selection import Selection
from voxca.automata.growth.taps import LUCK_LEVELS, MAX_OFFSET, Tap
from voxca.core.grid import Point
from voxca.core.look import blend

_ADDS, _SUBTRACTS = "#f2994a", theme.BLUE
_DRAG_RATE = 0.01
"""For each pixel dragged, a weight changes by this share of itself."""
_SMALL_WEIGHT = 0.1
"""Below this the change is even, so that a drag can cross zero."""


def drag_speed(value: float) -> float:
    return _DRAG_RATE * max(abs(value), _SMALL_WEIGHT)


def describe(tap: Tap) -> str:
    window = f", chance {tap.low / LUCK_LEVELS:.2f} to {tap.high / LUCK_LEVELS:.2f}" if tap.windowed else ""
    return f"{tap.weight:.4g}{window}"


def _strongest(taps: Sequence[Tap]) -> float:
    return max([tap.weight for tap in taps], key=abs, default=0)


def pair_matrix(selection: Selection) -> None:
    """A row for each written channel, and a column, in the same order, for each one read."""
    names, pairs = selection.rule.channel_names, selection.pairs()
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    labels = widgets.em(6.2)
    width = min((imgui.get_content_region_avail().x - labels) / len(names), widgets.em(2.2))
    height = widgets.em(0.8 if len(names) > 8 else 1.1)
    imgui.set_cursor_screen_pos((corner.x + labels, corner.y))
    imgui.invisible_button("pairs", (width * len(names), height * len(names)))
    if not imgui.is_item_visible():
        return
    low, cell = imgui.get_item_rect_min(), imgui.ImVec2(width - 1, height - 1)
    for write, name in enumerate(names):
        top = corner.y + write * height
        colour = theme.packed(theme.TEXT if write == selection.write else theme.DIM)
        canvas.add_text(imgui.get_font(), min(height, widgets.em()), (corner.x, top), colour, name[:16])
        row_end = (low.x + width * len(names) - 1, top + height - 1)
        canvas.add_rect_filled((low.x, top), row_end, theme.packed(theme.CONTROL))
    for (write, read), taps in pairs.items():
        place = imgui.ImVec2(low.x + read * width, low.y + write * height)
        adds = _strongest(taps) > 0
        canvas.add_rect_filled(place, place + cell, theme.packed(_ADDS if adds else _SUBTRACTS))
    place = imgui.ImVec2(low.x + selection.read * width, low.y + selection.write * height)
    canvas.add_rect(place, place + cell, theme.packed(theme.TEXT), thickness=2.0)
    if imgui.is_item_hovered():
        x, y = imgui.get_mouse_pos() - low
        write, read = (min(int(at), len(names) - 1) for at in (y / height, x / width))
        if imgui.is_item_activated():
            selection.choose_pair(write, read)
        widgets.tip(f"{names[write]} from {names[read]}: {len(pairs.get((write, read), []))} taps")


def kernel_slices(selection: Selection, margin: int) -> None:
    """A square for each height, seen from above, showing `margin` more cells than the taps need."""
    kernel = selection.kernel()
    heaviest = max((abs(tap.weight) for taps in kernel.values() for tap in taps), default=1)
    xs, ys, zs = _extents(selection, list(kernel), margin)
    room, gap = imgui.get_content_region_avail().x, widgets.em(0.5)
    across = max(min(len(ys), int((room + gap) / (len(xs) * widgets.em(0.6) + gap))), 1)
    side = min(((room + gap) / across - gap) / len(xs), widgets.em(2.2))
    for number, y in enumerate(ys):
        if number % across:
            imgui.same_line(spacing=gap)
        imgui.begin_group()
        imgui.text_disabled(f"{abs(y)} {'above' if y > 0 else 'below'}" if y else "level")
        corner = imgui.get_cursor_screen_pos()
        for (row, z), (column, x) in product(enumerate(zs), enumerate(xs)):
            imgui.set_cursor_screen_pos((corner.x + column * side, corner.y + row * side))
            _tap_cell(selection, (x, y, z), kernel.get((x, y, z), []), side, heaviest)
        imgui.end_group()


def _extents(selection: Selection, offsets: list[Point], margin: int) -> list[Sequence[int]]:
    """The offsets to show along x, y and z. A pass of a separable rule has only its own axis."""

    def span(needed: int) -> range:
        radius = min(max(needed, 1) + margin, MAX_OFFSET)
        return range(-radius, radius + 1)

    across = span(max((max(abs(x), abs(z)) for x, _, z in offsets), default=0))
    heights = sorted({*span(0), *(y for _, y, _ in offsets)})  # far heights with no taps are left out
    extents: list[Sequence[int]] = [across, heights, across]
    if selection.rule.separable:
        return [extent if axis == selection.pass_index else [0] for axis, extent in enumerate(extents)]
    return extents


def _tap_cell(selection: Selection, offset: Point, taps: list[Tap], side: float, heaviest: float) -> None:
    _cell(f"tap {offset}", (side, side), taps, heaviest, offset == selection.offset)
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    canvas = imgui.get_window_draw_list()
    if offset == (0, 0, 0):
        canvas.add_circle((low + high) / 2, side / 6, theme.packed(theme.TEXT))
    for tap in taps:
        if tap.windowed:
            left, right = (low.x + 1 + (side - 3) * edge / LUCK_LEVELS for edge in (tap.low, tap.high))
            canvas.add_rect_filled(
                (left, high.y - side / 4), (right + 1, high.y - 2), theme.packed(theme.TEXT)
            )
    if imgui.is_item_activated():
        selection.choose_offset(offset)
    elif imgui.is_item_active() and imgui.is_mouse_dragging(0) and (moved := imgui.get_io().mouse_delta.x):
        weight = selection.tap.weight if selection.tap else 0.0
        selection.set_weight(weight + moved * drag_speed(weight))
    elif imgui.is_item_clicked(1):
        selection.choose_offset(offset)
        selection.remove_tap()
    if imgui.is_item_hovered() and not imgui.is_item_active():
        lines = [
            f"The cell at {offset}",
            *map(describe, taps),
            "Drag sideways to change; right-click to remove.",
        ]
        widgets.tip("\n".join(lines))


def _cell(name: str, size: tuple[float, float], taps: Sequence[Tap], heaviest: float, chosen: bool) -> None:
    """A button coloured by its strongest tap, at full strength for a weight of `heaviest`."""
    imgui.invisible_button(name, size)
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max() - imgui.ImVec2(1, 1)
    colour = theme.HOVER if imgui.is_item_hovered() else theme.CONTROL
    if weight := _strongest(taps):
        strength = 0.25 + 0.75 * (abs(weight) / max(heaviest, abs(weight))) ** 0.5
        colour = blend(colour, _ADDS if weight > 0 else _SUBTRACTS, strength)
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(low, high, theme.packed(colour))
    if chosen:
        canvas.add_rect(low, high, theme.packed(theme.TEXT), thickness=2.0)
