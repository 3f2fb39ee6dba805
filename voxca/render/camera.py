"""Cameras, as plain data. Pixels are (x, y) from the picture's top left corner, and may be fractional."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pyrr import matrix33

from voxca.compute.view import Plane
from voxca.core.grid import Array, Box, Point

Vector = tuple[float, float, float]
Pixel = tuple[float, float]
Resolution = tuple[int, int]

FOV = 40.0
YAW, PITCH = -30.0, 9.0
"""The usual view: from the front right, and a little above."""


def vector(array: Array) -> Vector:
    x, y, z = array.tolist()
    return x, y, z


def corners(boxes: Box | Array) -> Array:
    """The corners, [8 n, 3], of a box or of an array [n, low or high, 3] of them."""
    ends = np.reshape(boxes, (-1, 2, 3)).astype(float)
    return ends[:, list(itertools.product((0, 1), repeat=3)), (0, 1, 2)].reshape(-1, 3)


def suited_pitch(size: Vector) -> float:
    """Something tall is best seen against the sky, and something wide and low from further up."""
    squatness = 1 - size[1] / max(min(size[0], size[2]), 1)
    return PITCH + 54 * min(max(squatness - 0.45, 0), 0.45)


@dataclass(frozen=True)
class Camera:
    """Cell (x, y, z) fills the unit cube from that point; the ground is y = 0."""

    position: Vector = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    """Degrees turned to the right. At 0 it looks along -z, with x to the right."""
    pitch: float = 0.0
    """Degrees below the horizon: 90 looks straight down."""
    fov: float = FOV
    """Degrees from the top of the picture to the bottom."""
    span: float | None = None
    """If given, the camera is orthographic, and this is the picture's height in cells."""

    @cached_property
    def rotation(self) -> Array:
        """Its rows are the unit vectors right, up and backward."""
        tilt = matrix33.create_from_x_rotation(math.radians(self.pitch))
        return tilt @ matrix33.create_from_y_rotation(math.radians(self.yaw))

    @cached_property
    def basis(self) -> tuple[Vector, Vector, Vector]:
        """Unit vectors: right, up and forward."""
        right, up, backward = self.rotation
        return vector(right), vector(up), vector(-backward)

    @property
    def right(self) -> Array:
        return np.array(self.basis[0])

    @property
    def up(self) -> Array:
        return np.array(self.basis[1])

    @property
    def forward(self) -> Array:
        return np.array(self.basis[2])

    @property
    def slope(self) -> float:
        """Half the picture's height, one cell ahead."""
        return math.tan(math.radians(self.fov) / 2)

    def ray(self, pixel: Pixel, size: Resolution) -> Array:
        """The unit direction through a point of the picture."""
        direction = self.forward + (0 if self.span else self.slope) * self._offset(pixel, size)
        return direction / np.linalg.norm(direction)

    def ray_origin(self, pixel: Pixel, size: Resolution) -> Array:
        return self.position + (self.span or 0) / 2 * self._offset(pixel, size)

    def _offset(self, pixel: Pixel, size: Resolution) -> Array:
        """From the picture's middle, in halves of its height."""
        across, down = ((2 * p - side) / size[1] for p, side in zip(pixel, size, strict=True))
        return across * self.right - down * self.up

    def project(self, point: Vector, size: Resolution) -> Pixel | None:
        """Where a point falls in the picture, or None if it is behind the camera."""
        across, up, ahead = (np.array(self.basis) @ np.subtract(point, self.position)).tolist()
        if ahead <= 0:
            return None
        scale = size[1] / (self.span or 2 * self.slope * ahead)
        return size[0] / 2 + across * scale, size[1] / 2 - up * scale

    @classmethod
    def looking_at(cls, position: Vector, target: Vector, fov: float = FOV) -> "Camera":
        x, y, z = np.subtract(target, position).tolist()
        yaw = math.degrees(math.atan2(x, -z)) if x or z else 0.0
        return cls(position, yaw, math.degrees(math.atan2(-y, math.hypot(x, z))), fov)

    @classmethod
    def orbiting(
        cls, target: Vector, distance: float, yaw: float, pitch: float, fov: float = FOV
    ) -> "Camera":
        return cls(vector(target - distance * cls(yaw=yaw, pitch=pitch).forward), yaw, pitch, fov)

    @classmethod
    def framing(
        cls, box: Box, aspect: float, yaw: float = YAW, pitch: float = PITCH, fov: float = FOV
    ) -> "Camera":
        """Looks at the middle of `box`, from just far enough to see it all. `aspect` is width over height."""
        turned, points = cls(yaw=yaw, pitch=pitch, fov=fov), corners(box)
        middle = points.mean(axis=0)
        return cls.orbiting(vector(middle), turned.distance_to_see(points - middle, aspect), yaw, pitch, fov)

    def distance_to_see(self, points: Array, aspect: float) -> float:
        """How far back from the origin it must stand, looking at it, to see all of `points`, [n, 3]."""
        across, up, ahead = np.array(self.basis) @ points.T
        reach = np.maximum(abs(across) / aspect, abs(up)) / self.slope
        return float((np.maximum(reach, 1) - ahead).max())

    def aim_to_see(self, points: Array, aspect: float) -> Array:
        """The point to look at, without turning, for `points` to lie evenly about the picture's middle."""
        basis = np.array(self.basis)
        across, up, ahead = basis @ points.T
        # Push two opposite sides of the view against the points: the line of sight is where they meet.
        middles = [
            ((offsets - slope * ahead).max() + (offsets + slope * ahead).min()) / 2
            for offsets, slope in ((across, self.slope * aspect), (up, self.slope))
        ]
        return np.array([*middles, (ahead.min() + ahead.max()) / 2]) @ basis


@dataclass(frozen=True)
class MapCamera:
    """Looks squarely at a flat world. Its points are (x, y) with y up, or on `xz`, (x, z) with z down."""

    centre: tuple[float, float] = (0.0, 0.0)
    zoom: float = 1.0
    """Pixels to a cell."""
    plane: Plane = "xy"

    @property
    def downwards(self) -> int:
        """How the second coordinate changes down the picture: 1 or -1."""
        return 1 if self.plane == "xz" else -1

    def point(self, pixel: Pixel, size: Resolution) -> tuple[float, float]:
        """The point of the map under a pixel."""
        return (
            self.centre[0] + (pixel[0] - size[0] / 2) / self.zoom,
            self.centre[1] + (pixel[1] - size[1] / 2) / self.zoom * self.downwards,
        )

    def pixel(self, point: tuple[float, float], size: Resolution) -> Pixel:
        return (
            size[0] / 2 + (point[0] - self.centre[0]) * self.zoom,
            size[1] / 2 + (point[1] - self.centre[1]) * self.zoom * self.downwards,
        )

    def cell(self, pixel: Pixel, size: Resolution) -> Point:
        """The world's cell under a pixel. It may be outside the world."""
        across, along = map(math.floor, self.point(pixel, size))
        return (across, 0, along) if self.plane == "xz" else (across, along, 0)

    def project(self, point: Vector, size: Resolution) -> Pixel:
        """Where a point of the world falls in the picture."""
        return self.pixel((point[0], point[2 if self.plane == "xz" else 1]), size)

    @classmethod
    def framing(cls, box: Box, size: Resolution, plane: Plane = "xy") -> "MapCamera":
        """Fits a box of the world's cells into a picture."""
        axes = (0, 2 if plane == "xz" else 1)
        across, along = ((box.low[axis] + box.high[axis]) / 2 for axis in axes)
        zoom = min(side / max(box.size[axis], 1) for side, axis in zip(size, axes, strict=True))
        return cls((across, along), zoom, plane)


AnyCamera = Camera | MapCamera
