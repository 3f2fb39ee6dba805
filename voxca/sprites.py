"""Sprite sheets: a world from several directions, or at several stages of its growth, at one scale."""

import math
from typing import Any, Protocol

import numpy as np

from voxca.core import arguments
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box
from voxca.core.snapshot import Snapshot
from voxca.formats.exports import Saveable
from voxca.formats.solid import Solid
from voxca.render.camera import Camera, vector
from voxca.render.options import MAX_RESOLUTION, parse_options

SIZE = (256, 256)
_DEFAULTS: dict[str, Any] = {
    "size": SIZE,
    "orthographic": True,
    "transparent": True,
    "yaw": 0,
    "pitch": 30,
    "samples": 4,
}
_PLACING = ("position", "target", "distance", "frame")
_MOST = 64
_CANDIDATES = 4
"""States looked at for each stage, since a tree may come to rest long before the last step."""
_MARGIN = 1.04


class Restorable(Saveable, Protocol):
    def restore(self, snapshot: Snapshot) -> None: ...


class SpriteSheet:
    """Directions run across. Stages run down, or across if there is one direction."""

    def __init__(self, directions: int | None, stages: int | None, picture: dict[str, Any]) -> None:
        self._directions = (
            1 if directions is None else arguments.whole_number(directions, "directions", _MOST, 1)
        )
        self._stages = 1 if stages is None else arguments.whole_number(stages, "stages", _MOST, 1)
        self._picture: dict[str, Any] = _DEFAULTS | picture
        if placing := [name for name in _PLACING if name in picture]:
            raise VoxcaError(f"a sprite sheet places its own camera; leave {placing[0]} out")
        if picture.get("renderer") == "slice" or not self._picture["orthographic"]:
            raise VoxcaError(
                "a sprite sheet needs an orthographic camera and a 3D renderer; leave those options out"
            )
        if max(self._picture["size"]) * max(self._directions, self._stages) > MAX_RESOLUTION:
            raise VoxcaError(
                f"the sheet would be over {MAX_RESOLUTION} pixels a side; choose smaller sprites"
            )
        self._states: list[tuple[Snapshot, Bricks]] = []

    def marks(self, steps: int) -> list[int]:
        """The steps after which to call `note`."""
        if self._stages == 1:
            return []
        if steps < self._stages:
            raise VoxcaError(
                f"{self._stages} stages need at least as many steps, and there are {steps}; give more"
            )
        return sorted(
            set(np.linspace(0, steps, _CANDIDATES * self._stages + 1).round().astype(int).tolist()) - {0}
        )

    def note(self, world: Restorable) -> None:
        types = world.simulation.type_bricks()
        if not self._states or not _same(types, self._states[-1][1]):
            self._states.append((world.snapshot(), types))

    def draw(self, world: Restorable) -> Array:
        """Leaves the world as it was."""
        foot, pitch = _foot(world), self._picture["pitch"]
        if self._stages == 1:
            return np.hstack(self._views(world, foot, _reach([world.simulation.type_bricks()], foot, pitch)))
        last = world.snapshot()
        chosen = [
            self._states[math.ceil(n * len(self._states) / self._stages) - 1]
            for n in range(1, self._stages + 1)
        ]
        rows, reach = [], _reach([types for _, types in chosen], foot, pitch)
        try:
            for snapshot, _ in chosen:
                world.restore(snapshot)
                rows.append(np.hstack(self._views(world, foot, reach)))
        finally:
            world.restore(last)
        return np.vstack(rows) if self._directions > 1 else np.hstack(rows)

    def _views(self, world: Restorable, foot: Array, reach: tuple[float, float, float]) -> list[Array]:
        """The world turns about its foot under a fixed sun. `reach` is what the frame must hold."""
        picture = self._picture | {"renderer": self._picture.get("renderer", "raymarch")}
        options = parse_options({name: picture[name] for name in picture.keys() - {"size", "renderer"}})
        radius, bottom, top = reach
        width, height = picture["size"]
        span = _MARGIN * max(top - bottom, 2 * radius * height / width)
        frame = Box((0, 0, 0), world.simulation.size)
        views = []
        for turn in np.arange(self._directions) * 360 / self._directions:
            yaw = options.yaw + turn
            target = foot + Camera(yaw=yaw, pitch=picture["pitch"]).up * (top + bottom) / 2
            usual = options.model_copy(update={"yaw": yaw, "zoom": 1}).camera(frame, (width, height)).span
            assert usual is not None
            placed: dict[str, Any] = {
                "yaw": yaw,
                "target": vector(target),
                "frame": frame,
                "zoom": options.zoom * usual / span,
                "sun": (options.sun[0] - turn, options.sun[1]),
            }
            views.append(world.render(**picture | placed))
        return views


def _foot(world: Restorable) -> Array:
    solid = Solid.of(world.simulation).cropped()
    return np.add(solid.offset, solid.pivot)


def _reach(shapes: list[Bricks], foot: Array, pitch: float) -> tuple[float, float, float]:
    """How far any cell can appear to the side of the foot, below it and above it, as the camera circles."""
    sine, cosine = abs(math.sin(math.radians(pitch))), math.cos(math.radians(pitch))
    radius = bottom = top = 0.0
    for shape in shapes:
        for points, _ in shape.cells():
            x, y, z = (points + 0.5 - foot).T
            away = np.hypot(abs(x) + 0.5, abs(z) + 0.5)
            radius = away.max(initial=radius)
            bottom = ((y - 0.5) * cosine - away * sine).min(initial=bottom)
            top = ((y + 0.5) * cosine + away * sine).max(initial=top)
    return radius, bottom, top


def _same(one: Bricks, other: Bricks) -> bool:
    return all(np.array_equal(getattr(one, part), getattr(other, part)) for part in ("index", "fill", "data"))
