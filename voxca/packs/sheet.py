"""A contact sheet: a labelled picture of every item."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from voxca import sources
from voxca.core.grid import Array, size_text
from voxca.packs.items import Recipe
from voxca.packs.manifest import Manifest

_GAP, _LINE = 6, 16
_PAPER, _INK, _FAINT_INK, _RED_INK = "#1f2228", "#f2f2ee", "#a6adb8", "#ff7b6e"
_MOST_IN_A_ROW = 12


def thumbnail_side(count: int) -> int:
    return 256 if count <= 100 else 160


def contact_sheet(recipes: Sequence[Recipe], manifest: Manifest) -> Array:
    side, columns = thumbnail_side(len(recipes)), _columns(recipes)
    captions = [_caption(recipe, manifest) for recipe in recipes]
    across, down = side + _GAP, side + _LINE * max(map(len, captions)) + 2 * _GAP
    sheet = Image.new(
        "RGB", (columns * across + _GAP, math.ceil(len(recipes) / columns) * down + _GAP), _PAPER
    )
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for number, (recipe, caption) in enumerate(zip(recipes, captions, strict=True)):
        x, y = number % columns * across + _GAP, number // columns * down + _GAP
        if (path := manifest.thumbnail_path(recipe, side)).exists():
            with Image.open(path) as thumbnail:
                sheet.paste(thumbnail, (x, y))
        for line, (text, ink) in enumerate(caption):
            draw.text((x + 2, y + side + 3 + line * _LINE), _shortened(text, font, side - 4), ink, font)
    return np.asarray(sheet)


def _columns(recipes: Sequence[Recipe]) -> int:
    """Whole runs of seeds to a row, so that variants stand side by side, in a sheet that is nearly square."""
    seeds = len(list(next(itertools.groupby(recipes, lambda each: (each.contents, each.dials)))[1]))
    square = math.ceil(math.sqrt(1.4 * len(recipes)))
    return min(seeds * max(round(square / seeds), 1) if seeds <= _MOST_IN_A_ROW else square, len(recipes))


def _caption(recipe: Recipe, manifest: Manifest) -> list[tuple[str, str]]:
    entry = manifest.entry(recipe)
    lines = [(f"{sources.short_name(recipe.source)}, seed {recipe.seed}", _INK)]
    lines += [(f"{name} {value}", _INK) for name, value in recipe.dials.items()]
    if entry is None or entry.error:
        return [*lines, ("failed", _RED_INK)]
    return [*lines, (f"{size_text(entry.extent)} cells", _FAINT_INK)]


def _shortened(text: str, font: ImageFont.FreeTypeFont | ImageFont.ImageFont, width: int) -> str:
    """Cut at the start, since the seed is at the end."""
    while font.getlength(text) > width:
        text = "..." + text.removeprefix("...")[1:]
    return text
