"""A grid of pictures to choose from."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import moderngl
import numpy as np
from imgui_bundle import imgui
from PIL import Image

from voxca.app.ui import theme, widgets
from voxca.app.ui.widgets import em
from voxca.app.view.thumbnails import texture_of
from voxca.core.resources import data_folder
from voxca.gallery import Preset

CAPTION_HEIGHT, _CAPTION_SIZE = 1.1, 0.87
"""In ems."""

lent: list[moderngl.Texture] = []
"""Keeps alive those that the latest layout draws."""


class Tile(NamedTuple):
    name: str
    picture: moderngl.Texture | Preset | None
    """A preset's is read when it first shows. None leaves the tile blank."""
    caption: str = ""
    hint: str = ""
    chosen: bool = False
    faded: bool = False
    initials: str = ""
    """What a blank tile shows."""


def preset_tile(preset: Preset, current: str) -> Tile:
    return Tile(preset.name, preset, preset.name, preset.description, preset.name == current)


@functools.lru_cache(256)
def _preset_picture(name: str, side: int) -> moderngl.Texture | None:
    path = data_folder("presets") / "pictures" / f"{name}.jpg"
    return texture_of(np.asarray(Image.open(path).resize((side, side)))) if path.exists() else None


def grid(tiles: Sequence[Tile], columns: int, side: float = 0) -> int | None:
    """Square tiles, which fill the row unless `side` is given. Returns the index of one that was clicked."""
    side, clicked = side or int(widgets.share(columns)), None
    for index, tile in enumerate(tiles):
        if index % columns:
            imgui.same_line()
        if imgui.invisible_button(tile.name, (side, side + em(CAPTION_HEIGHT) * bool(tile.caption))):
            clicked = index
        if imgui.is_item_visible():
            _paint(tile)
            widgets.tip(tile.hint)
    return clicked


def _paint(tile: Tile) -> None:
    canvas, low, side = imgui.get_window_draw_list(), imgui.get_item_rect_min(), imgui.get_item_rect_size().x
    high = low + imgui.ImVec2(side, side)
    rounding = em(0.3)
    if isinstance(picture := tile.picture, Preset):
        picture = _preset_picture(picture.name, round(side * imgui.get_io().display_framebuffer_scale.x))
    if picture is None:
        canvas.add_rect_filled(low, high, theme.packed(theme.CONTROL), rounding)
        place = (low + high - imgui.calc_text_size(tile.initials)) * 0.5
        canvas.add_text((round(place.x), round(place.y)), theme.packed(theme.TEXT), tile.initials)
    else:
        lent.append(picture)
        texture, tint = imgui.ImTextureRef(picture.glo), theme.packed("#ffffff", 0.35 if tile.faded else 1)
        canvas.add_image_rounded(texture, low, high, (0, 0), (1, 1), tint, rounding)
    if tile.caption:
        left = max((low.x + high.x - _CAPTION_SIZE * imgui.calc_text_size(tile.caption).x) / 2, low.x)
        colour = theme.packed(theme.TEXT if tile.chosen else theme.DIM)
        canvas.push_clip_rect(low, imgui.get_item_rect_max(), True)
        corner = (round(left), round(high.y + em(0.1)))
        canvas.add_text(imgui.get_font(), em(_CAPTION_SIZE), corner, colour, tile.caption)
        canvas.pop_clip_rect()
    if tile.chosen or imgui.is_item_hovered():
        colour = theme.packed(theme.ACCENT if tile.chosen else theme.TEXT)
        canvas.add_rect(low + imgui.ImVec2(1, 1), high - imgui.ImVec2(1, 1), colour, rounding, thickness=2.0)
