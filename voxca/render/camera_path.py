"""A camera's flight through keyframes, as plain data. Nothing here needs GL."""

import math
from itertools import pairwise
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator
from pyrr import matrix33, quaternion

from voxca.core.grid import Array
from voxca.core.rule import Data, RuleError
from voxca.render.camera import FOV, Camera, vector
from voxca.render.options import Aperture, FieldOfView, Focus, Pitch, Place, Sun
from voxca.render.settings import Settings

USUAL_GAP = 3.0
"""Seconds from one marked keyframe to the next."""
_STEEPEST = 89.99
"""Degrees of pitch. Straight down, a camera that is given by its target has no yaw."""


class Keyframe(Data):
    """It is aimed by `yaw` and `pitch`, or at a `target`. The rest may be left out."""

    time: Annotated[float, Field(ge=0, le=86400)]
    position: Place
    yaw: float | None = None
    pitch: Pitch | None = None
    target: Place | None = None
    fov: FieldOfView | None = None
    sun: Sun | None = None
    focus: Focus | None = None
    aperture: Aperture | None = None

    @model_validator(mode="after")
    def _aimed(self) -> Self:
        if (self.yaw is None and self.pitch is None) == (self.target is None):
            raise ValueError("aim the camera with yaw and pitch, or else with target")
        if self.target == self.position:
            raise ValueError("position and target are the same point; move one of them")
        return self

    @property
    def camera(self) -> Camera:
        if self.target:
            return Camera.looking_at(self.position, self.target, self.fov or FOV)
        return Camera(self.position, self.yaw or 0, self.pitch or 0, self.fov or FOV)


class CameraPath(Data):
    """It eases out of its first keyframe and into its last. A flight needs two."""

    key: tuple[Keyframe, ...] = ()

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for index, (before, after) in enumerate(pairwise(self.key), 1):
            if after.time <= before.time:
                cause = f"{after.time:g} is not after {before.time:g}; put the keys in order of time"
                raise RuleError(("key", index, "time"), cause)
        return self

    @property
    def duration(self) -> float:
        """In seconds."""
        return self.key[-1].time - self.key[0].time if self.key else 0

    def with_key(self, camera: Camera, settings: Settings, gap: float = USUAL_GAP) -> "CameraPath":
        """With a keyframe of a view added, `gap` seconds after the last."""
        added = Keyframe(
            time=self.key[-1].time + gap if self.key else 0,
            position=camera.position,
            yaw=camera.yaw,
            pitch=camera.pitch,
            fov=camera.fov,
            sun=(settings.sun_azimuth, settings.sun_elevation),
            focus=settings.focus,
            aperture=settings.aperture,
        )
        return CameraPath(key=(*self.key, added))

    def without_key(self, index: int) -> "CameraPath":
        return CameraPath(key=self.key[:index] + self.key[index + 1 :])

    def camera_at(self, seconds: float) -> Camera:
        """`seconds` count from the first keyframe."""
        turns = [quaternion.create_from_matrix(each.camera.rotation) for each in self.key]
        for before, after in pairwise(turns):  # q and -q are one rotation: take the short way round
            after *= math.copysign(1, before @ after)
        turn = _eased([each.time for each in self.key], np.array(turns), self.key[0].time + seconds)
        right, _, backward = matrix33.create_from_quaternion(quaternion.normalize(turn))
        pitch = math.degrees(math.asin(np.clip(backward[1], -1, 1)))
        steep = abs(pitch) > 80
        yaw = math.atan2(right[2], right[0]) if steep else math.atan2(-backward[0], backward[2])
        position, fov = self._value("position", seconds), self._value("fov", seconds)
        return Camera(tuple(position), math.degrees(yaw), min(max(pitch, -_STEEPEST), _STEEPEST), fov or FOV)

    def settings_at(self, seconds: float) -> dict[str, float]:
        """The fields of `Settings` that are keyed."""
        keyed = self._keyed(seconds)
        sun = dict(zip(("sun_azimuth", "sun_elevation"), keyed.pop("sun", ()), strict=False))
        return keyed | sun

    def options_at(self, seconds: float) -> dict[str, Any]:
        """The same, and the camera, as options of `render`."""
        camera = self.camera_at(seconds)
        placed = {"position": camera.position, "target": vector(camera.position + camera.forward)}
        return placed | {"fov": camera.fov} | self._keyed(seconds)

    def _keyed(self, seconds: float) -> dict[str, Any]:
        values = {name: self._value(name, seconds) for name in ("sun", "focus", "aperture")}
        return {name: value for name, value in values.items() if value is not None}

    def _value(self, name: str, seconds: float) -> Any:
        """Between the keyframes that have it, or None if none has."""
        keys = [each for each in self.key if getattr(each, name) is not None]
        if not keys:
            return None
        values = np.array([getattr(each, name) for each in keys], float)
        value = _eased([each.time for each in keys], values, self.key[0].time + seconds)
        return value.clip(values.min(axis=0), values.max(axis=0)).tolist()  # against rounding


def _eased(times: list[float], values: Array, time: float) -> Array:
    """A monotone cubic through the values: it never overshoots, so a camera that is held stays still."""
    if len(times) == 1:
        return values[0]
    index = min(max(int(np.searchsorted(times, time, "right")) - 1, 0), len(times) - 2)

    def speed(at: int) -> Array:
        if at in (0, len(times) - 1):
            return 0 * values[0]
        before, after = ((values[n + 1] - values[n]) / (times[n + 1] - times[n]) for n in (at - 1, at))
        return 2 * np.maximum(before * after, 0) / np.where(before * after > 0, before + after, 1)

    gap = times[index + 1] - times[index]
    t = min(max((time - times[index]) / gap, 0), 1)
    turning = gap * t * (1 - t) * ((1 - t) * speed(index) - t * speed(index + 1))
    return values[index] + (values[index + 1] - values[index]) * t * t * (3 - 2 * t) + turning
