"""Controls that the panel's sections share. Each labelled one takes a row, with its label at the left."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from imgui_bundle import imgui

from voxca.app.ui import theme
from voxca.core.look import rgb

_LABEL_WIDTH = 6.2
"""In ems."""


def em(count: float = 1) -> float:
    return imgui.get_font_size() * count


def tip(text: str) -> None:
    """A tooltip for the last control."""
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(22))
        imgui.text(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def note(text: str, colour: str = theme.DIM) -> None:
    imgui.push_style_color(imgui.Col_.text.value, theme.colour(colour))
    imgui.text_wrapped(text)
    imgui.pop_style_color()


def heading(text: str) -> None:
    imgui.push_style_color(imgui.Col_.text.value, theme.colour(theme.ACCENT))
    imgui.separator_text(text)
    imgui.pop_style_color()


def row(label: str, hint: str = "", spare: float = 0) -> str:
    """Writes a label, and returns the name for a control that fills the row but for `spare` units."""
    imgui.align_text_to_frame_padding()
    start = imgui.get_cursor_pos_x()
    imgui.text_disabled(label)
    tip(hint)
    imgui.same_line(max(start + em(_LABEL_WIDTH), start + imgui.calc_text_size(label).x + em(0.5)))
    imgui.set_next_item_width(imgui.get_content_region_avail().x - spare)
    return f"##{label}"


def share(count: int) -> float:
    """The width of each of `count` controls that fill the rest of the row."""
    return (imgui.get_content_region_avail().x - imgui.get_style().item_spacing.x * (count - 1)) / count


@contextmanager
def disabled(condition: bool) -> Iterator[None]:
    imgui.begin_disabled(condition)
    yield
    imgui.end_disabled()


def button(
    label: str, hint: str = "", width: float = 0, enabled: bool = True, lit: bool = False, height: float = 0
) -> bool:
    if lit:
        imgui.push_style_color(imgui.Col_.button.value, theme.colour(theme.CHOSEN))
        imgui.push_style_color(imgui.Col_.button_hovered.value, theme.colour(theme.CHOSEN_HOVER))
    imgui.begin_disabled(not enabled)
    clicked = imgui.button(label, imgui.ImVec2(width, height))
    imgui.end_disabled()
    imgui.pop_style_color(2 * lit)
    tip(hint)
    return clicked


def buttons(labels: Sequence[str], columns: int, hints: Sequence[str] = (), lit: str = "") -> int | None:
    """A grid of buttons. Returns the index of one that was clicked."""
    width, clicked = share(columns), None
    for index, label in enumerate(labels):
        if index % columns:
            imgui.same_line()
        if button(label, hints[index] if hints else "", width, lit=label == lit):
            clicked = index
    return clicked


def segments(label: str, options: Sequence[str], chosen: str, hint: str = "") -> str | None:
    """A row of buttons of which one is lit. Returns another that was clicked."""
    imgui.push_id(row(label, hint))
    imgui.push_style_var_x(imgui.StyleVar_.item_spacing.value, em(0.15))
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding.value, 0)
    clicked = buttons(options, len(options), lit=chosen)
    imgui.pop_style_var(2)
    imgui.pop_id()
    return None if clicked is None or options[clicked] == chosen else options[clicked]


def tab_bar(names: Sequence[str], chosen: str) -> str:
    """Tabs that share the row evenly. Returns the one that is now chosen."""
    width, canvas, shown = share(len(names)), imgui.get_window_draw_list(), chosen
    imgui.push_style_color(imgui.Col_.button.value, 0)
    for index, name in enumerate(names):
        if index:
            imgui.same_line()
        imgui.push_style_color(
            imgui.Col_.text.value, theme.colour(theme.TEXT if name == shown else theme.DIM)
        )
        if imgui.button(name, imgui.ImVec2(width, em(1.8))):
            chosen = name
        imgui.pop_style_color()
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        line = theme.packed(theme.ACCENT if name == shown else theme.CONTROL)
        canvas.add_rect_filled((low.x, high.y - em(0.14)), high, line)
    imgui.pop_style_color()
    imgui.spacing()
    return chosen


def icon_tabs(icons: Mapping[str, str], chosen: str) -> str | None:
    """A row of large buttons, each with an icon over its name. Returns another that was clicked."""
    width, canvas, clicked = share(len(icons)), imgui.get_window_draw_list(), None
    for index, (name, icon) in enumerate(icons.items()):
        if index:
            imgui.same_line()
        if button(f"##{name}", width=width, lit=name == chosen, height=em(3.2)) and name != chosen:
            clicked = name
        low, colour = imgui.get_item_rect_min(), theme.packed(theme.TEXT if name == chosen else theme.DIM)
        for text, size, top in ((icon, 1.35, 0.3), (name, 0.87, 2.0)):
            left = low.x + (width - size * imgui.calc_text_size(text).x) / 2
            canvas.add_text(imgui.get_font(), em(size), (round(left), round(low.y + em(top))), colour, text)
    imgui.spacing()
    return clicked


def combo(label: str, options: Sequence[str], chosen: str, hint: str = "") -> str | None:
    """Returns another option if one was picked."""
    picked = None
    if imgui.begin_combo(row(label, hint), chosen, imgui.ComboFlags_.height_large.value):
        for option in options:
            if imgui.selectable(option, option == chosen)[0] and option != chosen:
                picked = option
        imgui.end_combo()
    return picked


def slider(
    label: str,
    value: float,
    bounds: tuple[float, float],
    form: str,
    hint: str = "",
    logarithmic: bool = False,
) -> float | None:
    """Returns the new value while it is dragged."""
    return bare_slider(row(label, hint), value, bounds, form, hint, logarithmic)


def bare_slider(
    name: str,
    value: float,
    bounds: tuple[float, float],
    form: str,
    hint: str = "",
    logarithmic: bool = False,
) -> float | None:
    """A slider with no label."""
    flags = imgui.SliderFlags_.always_clamp.value | imgui.SliderFlags_.logarithmic.value * logarithmic
    changed, value = imgui.slider_float(name, value, *bounds, form, flags)
    fill_slider(value, bounds, logarithmic)
    if not imgui.is_item_active():
        tip(hint)
    return value if changed else None


def fill_slider(value: float, bounds: tuple[float, float], logarithmic: bool) -> None:
    """Fills the last slider up to its value, from zero if that is in its range."""
    least, most = bounds
    if logarithmic:
        least = least or min(most / 1000, 1)

    def share_of(mark: float) -> float:
        scale = math.log if logarithmic else float
        return (scale(min(max(mark, least), most)) - scale(least)) / (scale(most) - scale(least) or 1)

    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    rounding = imgui.get_style().frame_rounding
    start, end = sorted(low.x + (high.x - low.x - rounding) * share_of(mark) for mark in (0, value))
    fill = theme.packed(theme.ACCENT, (0.4 if imgui.is_item_active() else 0.28) * imgui.get_style().alpha)
    imgui.get_window_draw_list().add_rect_filled((start, low.y), (end + rounding, high.y), fill, rounding)


def colour_chip(name: str, colour: str) -> str | None:
    """A swatch that opens a picker. Returns the new colour while it is picked."""
    flags = imgui.ColorEditFlags_.no_inputs.value | imgui.ColorEditFlags_.no_label.value
    flags |= imgui.ColorEditFlags_.no_options.value | imgui.ColorEditFlags_.no_drag_drop.value
    changed, parts = imgui.color_edit3(name, [part / 255 for part in rgb(colour)], flags)
    return "#" + bytes(round(255 * min(max(part, 0), 1)) for part in parts).hex() if changed else None


def checkbox(label: str, value: bool, hint: str = "") -> bool:
    """Whether it was clicked."""
    clicked, _ = imgui.checkbox(label, value)
    tip(hint)
    return clicked


def entry(label: str, text: str, hint: str = "", spare: float = 0) -> str | None:
    """A text box that shows `text` until it is edited. Returns what was typed, on Enter."""
    flags = imgui.InputTextFlags_.enter_returns_true.value | imgui.InputTextFlags_.auto_select_all.value
    entered, typed = imgui.input_text(row(label, hint, spare), text, flags)
    tip(f"{hint}\nEnter applies it.".strip())
    return typed if entered else None
