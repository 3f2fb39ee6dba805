"""Turns what a user names (a preset, a file or a life rule string) into what a world is made from."""

import difflib
import math
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Array, Box, Point, Size, brick_counts, size_text
from voxca.core.mask import Mask
from voxca.core.resources import data_folder
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.formats import disk, registry

_RESIZABLE = {"growth": "floor", "sandbox": "floor", "model": "floor", "life": "centre"}
"""The families whose cells mean the same anywhere and are empty at zero, and where each stays put."""


def presets() -> list[str]:
    """The names of the built-in presets."""
    return sorted(path.stem for path in data_folder("presets").glob("*.toml"))


def preset_path(name: str) -> Path:
    if name not in presets():
        raise unknown("preset", name, presets())
    return data_folder("presets") / f"{name}.toml"


def read_preset(name: str) -> Rule:
    rule = registry.read(preset_path(name))
    assert isinstance(rule, Rule)
    return rule


def read(source: disk.StrPath) -> Rule | Snapshot:
    """A preset's name has no suffix and a file's has one, so neither can hide the other."""
    if not isinstance(source, str | os.PathLike):
        raise VoxcaError(f"a source is a preset, a file or a life rule string, not {source!r:.40}")
    text = os.fspath(source)
    if text.lower() in presets():
        return read_preset(text.lower())
    if os.path.exists(text):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return registry.read(text)

    from voxca.automata.life.rule import from_notation, looks_like_notation

    if looks_like_notation(text):
        return from_notation(text)
    raise _missing(Path(text))


def _missing(path: Path) -> VoxcaError:
    if not path.suffix and len(path.parts) <= 1:
        return unknown("preset", path.name, presets())
    if path.stem in presets() and len(path.parts) == 1 and path.suffix == ".toml":
        return VoxcaError(f"{path}: there is no such file; did you mean the preset '{path.stem}'?")
    with disk.named(path):
        others = [each.name for each in path.parent.glob("*") if each.suffix.lower() in registry.READERS]
    # A shared suffix alone would pass the usual cutoff.
    nearest = difflib.get_close_matches(path.name, others, n=1, cutoff=0.8)
    remedy = f"did you mean '{nearest[0]}'?" if nearest else "check the name"
    return VoxcaError(f"{path}: there is no such file; {remedy}")


def short_name(source: str) -> str:
    """What to call a file made from a source."""
    stem = Path(source).stem if Path(source).suffix.lower() in registry.READERS else source
    return re.sub(r"\W+", "-", re.sub(r"-gen\d+(-\d+)?$", "", stem)).strip("-")[:60] or "world"


def blamed(source: disk.StrPath) -> AbstractContextManager[None]:
    """Names a file in the errors that come up while its world is built."""
    return disk.named(source) if os.path.isfile(source) else nullcontext()  # noqa: PTH113


def stencil(model: Bricks, at: Point | None, size: Size) -> Mask:
    """A model's solid cells in a world, with the middle of its base at `at`.

    A world of depth 1 takes the silhouette.
    """
    if (bounds := model.bounds()) is None:
        raise VoxcaError("the model is empty, so there is nothing to stamp; choose another")
    at, flat = at or (size[0] // 2, 0, size[2] // 2), size[2] == 1
    shift = _shift_to(at, bounds)

    def corner(box: Box) -> Array:
        x, y, z = box.low + shift
        return np.array([x, y, at[2] if flat else z])

    def pieces() -> Iterator[tuple[Box, Array]]:
        for tile in model.tiles():
            solid: Array = model.region(tile) > 0
            solid = solid.max(axis=0, keepdims=True) if flat else solid
            box, part = _overlap(solid.shape[::-1], corner(tile), size)
            yield box, solid[part.slices]

    if not (mask := Mask.of_pieces(size, pieces())):
        raise VoxcaError(f"at {at} the model misses this {size_text(size)} world; stamp it further in")
    extent = (*bounds.size[:2], 1) if flat else bounds.size
    if _overlap(extent, corner(bounds), size)[0].size != extent:
        disk.warn(f"the model is {size_text(extent)}, and at {at} part of it is outside the world")
    return mask


def placed(model: Bricks, at: Point, size: Size) -> Bricks:
    """A model's cells in a world with depth, where `stencil` has them, and with its checks."""
    stencil(model, at, size)
    x, y, z = _shift_to(at, model.bounds() or Box(at, at)).tolist()
    return model.moved((x, y, z), size)


def _shift_to(at: Point, bounds: Box) -> Array:
    return np.subtract(at, bounds.low) - np.array(bounds.size) // 2 * (1, 0, 1)


def _overlap(inner: tuple[int, ...], corner: Array, outer: Size) -> tuple[Box, Box]:
    """Where a grid put at `corner` meets another: as a box of the outer grid, and of the inner one."""
    low, high = np.clip(corner, 0, outer), np.clip(corner + inner, 0, outer)
    outside, inside = (Box(*map(tuple, (np.array([low, high]) - shift).tolist())) for shift in (0, corner))
    return outside, inside


def resized(snapshot: Snapshot, size: Size) -> Snapshot:
    """Pads a stored world with empty cells, or clips it, about the middle of its floor or its centre."""
    if size == snapshot.size:
        return snapshot
    if not snapshot.fields:
        return replace(snapshot, size=size)
    anchor = _RESIZABLE.get(snapshot.rule.family)
    if anchor is None or any(field.shape != snapshot.size[::-1] for field in snapshot.fields.values()):
        raise VoxcaError(
            f"a stored {snapshot.rule.family} world keeps its size, {size_text(snapshot.size)}; "
            "leave the size out"
        )
    tables = math.prod(brick_counts(size)) * sum(field.fill.itemsize for field in snapshot.fields.values())
    disk.require_memory(tables + 2 * snapshot.nbytes, f"resizing to {size_text(size)}")

    shift = np.array(size) // 2 - np.array(snapshot.size) // 2
    shift[1] *= anchor == "centre"
    kept = _overlap(snapshot.size, shift, size)[1]
    fields = {name: field.moved(tuple(shift.tolist()), size) for name, field in snapshot.fields.items()}
    clipped = kept.size != snapshot.size and any(
        kept.union(field.bounds() or kept) != kept for field in snapshot.fields.values()
    )
    if clipped:
        disk.warn(f"the stored world is {size_text(snapshot.size)}, and was clipped to {size_text(size)}")
    return replace(snapshot, size=size, fields=fields)
