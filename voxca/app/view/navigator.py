"""Moves the two cameras: the one that flies, and the one over a flat world."""

import math
from dataclasses import replace

import numpy as np

from voxca.compute.view import Plane
from voxca.core.grid import Array, Box, Size
from voxca.render.camera import Camera, MapCamera, Pixel, Resolution, corners, suited_pitch, vector

_LOOK, _ORBIT = 100.0, 240.0
"""Degrees for a drag of the picture's height."""
_DOLLY = 0.87
"""The share of the distance that is left after a notch of the wheel."""
_PAN = 700
"""Pixels a second."""
_OVERHEAD_PITCH, _TREE_PITCH, _LAND_PITCH = 38.0, 7.0, 26.0
_LOWEST = 0.3
"""The camera's height over the ground, in cells."""
_FARTHEST = 2e5
SPEEDS = (1.0, 5000.0)
"""Cells a second."""
MOST_ZOOM = 96.0


class Navigator:
    def __init__(self) -> None:
        self.camera = Camera()
        self.map = MapCamera()
        self.speed = 50.0
        self.turntable = False
        self.turn_seconds = 12.0
        self._pivot = np.zeros(3)
        self._extent = Box((0, 0, 0), (1, 1, 1))
        self._fitted = self.map
        self._picture: Resolution = (1, 1)

    def frame(self, subject: Box, size: Size, plane: Plane, tree: bool = False, land: bool = False) -> None:
        """A tree is seen from low down, to show its trunk, and from nearer, since it has no corners."""
        pitch = _TREE_PITCH if tree else _OVERHEAD_PITCH if plane == "xz" else suited_pitch(subject.size)
        pitch = _LAND_PITCH if land else pitch
        margin = np.multiply(subject.size, (1, 0, 1)) * tree // 7
        seen = Box(*(tuple(corner.tolist()) for corner in (subject[0] + margin, subject[1] - margin)))
        self.camera = Camera.framing(seen, self._picture[0] / self._picture[1], pitch=pitch)
        self.speed = float(np.clip(max(subject.size) / 2, *SPEEDS))
        self._pivot = corners(subject).mean(axis=0)
        self._extent = Box((0, 0, 0), size)
        self.map = self._fitted = MapCamera.framing(self._extent, self._picture, plane)

    def follow(self, subject: Box, size: Size) -> None:
        """For a tree that has changed its grid or its height: its foot and its top stay where they were."""
        old_foot, foot = (np.multiply(each, (0.5, 0, 0.5)) for each in (self._extent.size, size))
        pivot = corners(subject).mean(axis=0)
        scale = float(pivot[1] / self._pivot[1])
        self.speed = float(np.clip(self.speed * scale, *SPEEDS))
        self._pivot, self._extent = pivot, Box((0, 0, 0), size)
        self._place(foot + (self.camera.position - old_foot) * scale)

    def resize(self, picture: Resolution) -> None:
        """A map that fills the picture goes on filling it."""
        fitted = MapCamera.framing(self._extent, picture, self.map.plane)
        self.map = fitted if self.map == self._fitted else self.map
        self._picture, self._fitted = picture, fitted

    def fly(self, right: float, up: float, forward: float, seconds: float) -> None:
        heading = right * self.camera.right + forward * self.camera.forward + (0, up, 0)
        if length := np.linalg.norm(heading):
            self._place(self.camera.position + heading / length * self.speed * seconds)

    def look(self, dx: float, dy: float) -> None:
        pitch = min(max(self.camera.pitch + dy * _LOOK, -89.0), 89.0)
        self.camera = replace(self.camera, yaw=(self.camera.yaw + dx * _LOOK) % 360, pitch=pitch)

    def orbit(self, dx: float, dy: float) -> None:
        self.turn(dx * _ORBIT, dy * _ORBIT)

    def turn(self, yaw: float, pitch: float = 0) -> None:
        """Swings round the subject, which keeps its place in the picture."""
        before = self.camera
        after = replace(
            before, yaw=(before.yaw + yaw) % 360, pitch=min(max(before.pitch + pitch, -89.0), 89.0)
        )
        offset = np.array(before.basis) @ (before.position - self._pivot)
        self.camera = after
        self._place(self._pivot + offset @ np.array(after.basis))

    def toggle_turntable(self) -> None:
        self.turntable = not self.turntable

    def spin(self, seconds: float) -> None:
        if self.turntable:
            self.turn(360 * seconds / self.turn_seconds)

    def dolly(self, notches: float) -> None:
        """Moves in or out, by steps that shrink as the subject nears, but never stall."""
        camera = self.camera
        reach = max(float(np.linalg.norm(self._pivot - camera.position)), self.speed / 4)
        self._place(camera.position + camera.forward * reach * (1 - _DOLLY**notches))

    def change_speed(self, notches: float) -> None:
        self.speed = min(max(self.speed * 1.25**notches, SPEEDS[0]), SPEEDS[1])

    def glide(self, right: float, up: float, closer: float, seconds: float) -> None:
        """The keys, over a map."""
        self.pan(-right * _PAN * seconds, up * _PAN * seconds)
        self.zoom(math.exp(2 * closer * seconds), (self._picture[0] / 2, self._picture[1] / 2))

    def pan(self, dx: float, dy: float) -> None:
        """Drags the map by some pixels. Part of it always stays in the picture."""
        width, height = self._picture
        x, y = self.map.point((width / 2 - dx, height / 2 - dy), self._picture)
        across, along = (2 * middle for middle in self._fitted.centre)
        self.map = replace(self.map, centre=(min(max(x, 0), across), min(max(y, 0), along)))

    def zoom(self, factor: float, pixel: Pixel) -> None:
        """Keeps the point under `pixel` where it is."""
        point = self.map.point(pixel, self._picture)
        zoom = min(max(self.map.zoom * factor, self._fitted.zoom / 2), max(MOST_ZOOM, self._fitted.zoom))
        self.map = replace(self.map, zoom=zoom)
        moved = self.map.pixel(point, self._picture)
        self.pan(pixel[0] - moved[0], pixel[1] - moved[1])

    def _place(self, position: Array) -> None:
        low = (-_FARTHEST, _LOWEST, -_FARTHEST)
        self.camera = replace(self.camera, position=vector(np.clip(position, low, _FARTHEST)))
