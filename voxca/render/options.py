"""The options of a still picture: checked, and turned into a camera and settings. Nothing here needs GL."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator

from voxca.compute.view import Plane
from voxca.core import arguments
from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Array, Box
from voxca.core.rule import Data
from voxca.render.camera import FOV, YAW, Camera, MapCamera, Resolution, corners, suited_pitch, vector
from voxca.render.settings import AXES, Backdrop, Cutaway, Settings, ViewMode

MAX_RESOLUTION = 16384
MAX_SAMPLES = 16384
_MARGIN = 1.14
"""How much further back the camera stands than it must."""
_NARROW = 1e-6
"""A field of view whose rays are as good as parallel."""

_Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Place = tuple[_Coordinate, _Coordinate, _Coordinate]
Pitch = Annotated[float, Field(ge=-90, le=90)]
Sun = tuple[float, Pitch]
FieldOfView = Annotated[float, Field(ge=1, le=170)]
Focus = Annotated[float, Field(gt=0, le=1e6)]
Aperture = Annotated[float, Field(ge=0, le=50)]


class PictureOptions(Data):
    yaw: float = YAW
    pitch: Pitch | None = None
    zoom: float = Field(1, ge=1e-3, le=1e4)
    distance: float | None = Field(None, gt=0, le=1e6)
    position: Place | None = None
    target: Place | None = None
    fov: FieldOfView = FOV
    orthographic: bool = False
    frame: Box | None = None
    turntable: bool = False
    """Stands far enough back for every yaw, so that the distance holds while the yaw changes."""
    sun: Sun = (Settings.sun_azimuth, Settings.sun_elevation)
    shadows: bool = True
    samples: int | None = Field(None, ge=1, le=MAX_SAMPLES)
    """Left out, it suits the renderer."""
    denoise: bool = False
    backdrop: Backdrop = Settings.backdrop
    exposure: float = Field(Settings.exposure, ge=-10, le=10)
    haze: float = Field(Settings.haze, ge=0, le=100)
    aperture: Aperture = Settings.aperture
    focus: Focus | None = None
    bounces: int = Field(Settings.bounces, ge=0, le=64)
    transparent: bool = False
    cutaway: Cutaway | None = None
    view: ViewMode = "lit"
    brickmap: bool = True
    greedy: bool = False

    @field_validator("cutaway", mode="before")
    @classmethod
    def _cutaway(cls, value: Any) -> Any:
        """Takes "z", "-x", "y=0.3" or ("y", 0.3)."""
        if value is None or isinstance(value, Cutaway):
            return value
        try:
            side, *rest = value.split("=") if isinstance(value, str) else value
            side, (at,) = side.strip().lower(), map(float, rest or [0.5])
            if 0 <= at <= 1:
                return Cutaway(AXES[AXES.index(side.removeprefix("-"))], at, side[0] == "-")
        except (AttributeError, TypeError, ValueError):
            pass
        raise ValueError("give an axis and, if you like, a place from 0 to 1, such as z, -x or y=0.3")

    def settings(self, renderer: str) -> Settings:
        shared = type(self).model_fields.keys() & Settings.__dataclass_fields__.keys()
        return Settings(renderer, *self.sun, **{name: getattr(self, name) for name in shared})

    def camera(self, boxes: Box | Array, size: Resolution) -> Camera:
        """Frames a box, or an array of them, as far as the options leave it free to."""
        points, aspect = corners(boxes), size[0] / size[1]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        if self.position is not None:
            camera = Camera.looking_at(self.position, self.target or vector(middle), self.fov)
            return self._projected(camera, [camera], points - (self.target or middle), aspect)
        pitch = suited_pitch(vector(np.ptp(points, axis=0))) if self.pitch is None else self.pitch
        yaws = range(0, 360, 5) if self.turntable else [self.yaw]
        views = [Camera(yaw=yaw, pitch=pitch, fov=_NARROW if self.orthographic else self.fov) for yaw in yaws]
        aim = middle if self.turntable or self.distance else views[0].aim_to_see(points, aspect)
        if self.orthographic:  # far enough back for every ray to start above the ground
            distance = self.distance or 8 * float(np.linalg.norm(np.ptp(points, axis=0)))
        else:
            needed = (view.distance_to_see(points - aim, aspect) for view in views)
            distance = (self.distance or _MARGIN * max(needed)) / self.zoom
        camera = Camera.orbiting(self.target or vector(aim), distance, self.yaw, pitch, self.fov)
        return self._projected(camera, views, points - aim, aspect)

    def _projected(self, camera: Camera, views: list[Camera], offsets: Array, aspect: float) -> Camera:
        """If it is to be orthographic, makes it wide enough for the points in each of the views."""
        if not self.orthographic:
            return camera
        reach = max((abs(offsets @ view.rotation[:2].T) / (aspect, 1)).max() for view in views)
        return replace(camera, span=2 * _MARGIN * max(float(reach), 0.5) / self.zoom)

    def map_camera(self, box: Box, size: Resolution, plane: Plane) -> MapCamera:
        camera = MapCamera.framing(box, size, plane)
        centre = (self.target[0], self.target[2 if plane == "xz" else 1]) if self.target else camera.centre
        return replace(camera, centre=centre, zoom=camera.zoom * self.zoom)


def parse_options(given: dict[str, Any]) -> PictureOptions:
    """An option given as None takes its default."""
    if strange := sorted(given.keys() - PictureOptions.model_fields.keys()):
        raise unknown("picture option", strange[0], PictureOptions.model_fields)
    given = {name: value for name, value in given.items() if value is not None}
    options = arguments.options(PictureOptions, given)
    if options.position is not None:
        if rivals := sorted(given.keys() & {"yaw", "pitch", "zoom", "distance"}):
            raise VoxcaError(
                f"position and {rivals[0]} both place the camera; leave one out, and aim with target"
            )
        if options.position == options.target:
            raise VoxcaError("position and target are the same point; move one of them")
    return options


def checked_resolution(size: Any) -> Resolution:
    sides = list(size) if np.iterable(size) else []
    if len(sides) != 2 or not all(isinstance(s, int | np.integer) and 0 < s <= MAX_RESOLUTION for s in sides):
        raise VoxcaError(
            f"a picture's size is (width, height), each from 1 to {MAX_RESOLUTION}, not {size!r}"
        )
    return int(sides[0]), int(sides[1])
