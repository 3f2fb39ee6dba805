"""Colours, fonts, icons and spacing."""

import functools
from enum import StrEnum
from importlib.resources import files

from imgui_bundle import imgui

from voxca.core.look import rgb

FONT_SIZE = 15
PANEL_WIDTH = 340

PANEL = "#181c21"
WELL = "#101317"
CONTROL = "#272d35"
HOVER = "#343c47"
PRESSED = "#414b59"
TEXT = "#e4e8ec"
DIM = "#909ba8"
ACCENT = "#8fcf6b"
CHOSEN = "#3c6135"
CHOSEN_HOVER = "#487440"
WARNING = "#f0bf5a"
ERROR = "#f27d72"
BLUE = "#6db3f2"


class Icon(StrEnum):
    """Font Awesome's code points."""

    PLAY = "\uf04b"
    PAUSE = "\uf04c"
    STEP = "\uf051"
    RESET = "\uf049"
    UNDO = "\uf0e2"
    REDO = "\uf01e"
    OPEN = "\uf07c"
    SAVE = "\uf0c7"
    HELP = "\uf128"
    DICE = "\uf522"
    CAMERA = "\uf030"
    VIDEO = "\uf03d"
    STOP = "\uf04d"
    FOLDER = "\uf07b"
    FILE = "\uf15b"
    UP = "\uf062"
    HOME = "\uf015"
    STAMP = "\uf5bf"
    REMOVE = "\uf00d"
    CUBE = "\uf1b2"
    TREE = "\uf1bb"
    MOUNTAIN = "\uf6fc"
    BRICKS = "\ue58a"
    DROP = "\uf043"
    STORM = "\uf76c"
    GEAR = "\uf013"


@functools.lru_cache(1024)
def colour(code: str, alpha: float = 1.0) -> imgui.ImVec4:
    red, green, blue = rgb(code)
    return imgui.ImVec4(red / 255, green / 255, blue / 255, alpha)


@functools.lru_cache(1024)
def packed(code: str, alpha: float = 1.0) -> int:
    """A colour for a draw list."""
    return int.from_bytes(bytes((*rgb(code), round(alpha * 255))), "little")


def load_fonts() -> None:
    folder = files("imgui_bundle") / "assets" / "fonts"
    fonts = imgui.get_io().fonts
    fonts.add_font_from_file_ttf(str(folder / "Roboto" / "Roboto-Regular.ttf"), FONT_SIZE)
    icons = imgui.ImFontConfig()
    icons.merge_mode = True
    fonts.add_font_from_file_ttf(str(folder / "Font_Awesome_6_Free-Solid-900.otf"), FONT_SIZE - 2, icons)


_COLOURS = {
    PANEL: "window_bg tab tab_dimmed title_bg scrollbar_bg",
    WELL: "popup_bg",
    CONTROL: "frame_bg button separator title_bg_active table_border_light",
    HOVER: "border frame_bg_hovered button_hovered header_hovered tab_hovered scrollbar_grab",
    PRESSED: "frame_bg_active button_active header_active scrollbar_grab_hovered scrollbar_grab_active",
    TEXT: "text",
    DIM: "text_disabled",
    ACCENT: "check_mark tab_selected_overline plot_histogram nav_cursor",
    CHOSEN: "header tab_selected text_selected_bg checkbox_selected_bg",
}


def apply(scale: float) -> None:
    """Sets the style for a screen with `scale` window units to a nominal pixel."""

    def pair(x: float, y: float) -> imgui.ImVec2:
        return imgui.ImVec2(round(x * scale), round(y * scale))

    style = imgui.get_style()
    style.font_scale_dpi = scale
    style.window_padding, style.frame_padding = pair(12, 10), pair(8, 4)
    style.item_spacing, style.item_inner_spacing = pair(6, 6), pair(5, 4)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = style.child_rounding = 4 * scale
    style.window_rounding = style.popup_rounding = style.scrollbar_rounding = 6 * scale
    style.scrollbar_size, style.grab_min_size = 9 * scale, 3 * scale
    style.separator_text_border_size, style.separator_text_padding = 1, pair(0, 3)
    style.window_border_size = 1
    for code, names in _COLOURS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name].value, colour(code))
    for grab in (imgui.Col_.slider_grab, imgui.Col_.slider_grab_active):  # a slider is filled instead
        style.set_color_(grab.value, colour(ACCENT, 0))
    style.set_color_(imgui.Col_.modal_window_dim_bg.value, colour("#000000", 0.45))
