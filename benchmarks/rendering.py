"""Drawing: the ray marcher and its brickmap, at 1920x1080 with shadows."""

import itertools
import math
import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

import voxca
from benchmarks.harness import Row, seconds
from voxca import sources
from voxca.compute import context
from voxca.compute.device import Device
from voxca.core.grid import Size, size_text
from voxca.render.camera import PITCH, YAW, Camera, Resolution
from voxca.render.gl.scope import GlScope
from voxca.render.settings import Settings
from voxca.render.stage import Stage
from voxca.world import World

_FRAMES = 20
"""Queued before each wait for the GPU, as in a window."""


class Rig:
    """A world on a stage. Its camera never quite rests, so every frame is drawn anew, at full resolution."""

    def __init__(self, world: World, camera: Camera, size: Resolution) -> None:
        self.world, self.camera, self.size = world, camera, size
        self.stage, self.settings = Stage(), Settings()
        self._scope = GlScope(context.current())
        self._framebuffer = self._scope.framebuffer(self._scope.texture(size, 4, "f1"))
        self._nudges = itertools.cycle((0, 1e-3))
        self.update()

    def update(self) -> None:
        self.stage.update(self.world.simulation.view(False), self.settings)

    def render(self) -> None:
        self.stage.render(self._nudged(), self.settings, self.size)

    def draw(self) -> None:
        """Renders, and copies the picture to a framebuffer as the window does."""
        self.stage.draw(self._nudged(), self.settings, self._framebuffer, (0, 0, *self.size))

    def step(self) -> None:
        self.world.simulation.step(1)

    def touch(self) -> None:
        self.world.simulation.view(False).types.touch_all()

    def milliseconds(self, *parts: str) -> float:
        """For a frame made of the named methods."""
        frames = _FRAMES if self.world.simulation.device.hardware else 1

        def work() -> None:
            for part in parts * frames:
                getattr(self, part)()

        return 1e3 * seconds(work, self.world.simulation.device, repeats=5) / frames

    def coverage(self) -> float:
        return float(np.isfinite(self.stage.depth(self.camera, self.settings, self.size)).mean())

    def close(self) -> None:
        self.stage.release()
        self._scope.release()
        self.world.close()

    def _nudged(self) -> Camera:
        return replace(self.camera, yaw=self.camera.yaw + next(self._nudges))


def ball_rig(side: int, radius: float, ripple: float, share: float, size: Resolution) -> Rig:
    """A ball that fills `share` of the picture."""
    rule = sources.read_preset("ball").edited(radius=radius / side, ripple=ripple)
    apparent = math.sqrt(share * size[0] * size[1] / math.pi) / (size[1] / 2) * Camera().slope
    camera = Camera.orbiting((side / 2,) * 3, radius / math.sin(math.atan(apparent)), YAW, PITCH)
    return Rig(World(rule, side, backend="gl"), camera, size)


def forest_rig(size: Size, picture: Resolution) -> Rig:
    """Seen from above one corner, so that trees come to fill most of the picture."""
    width, height, depth = size
    eye = (0.9 * width, 0.2 * width + height / 2, 1.05 * depth)
    camera = Camera.looking_at(eye, (width / 2, 0, depth / 2))
    return Rig(voxca.load("forest", size, backend="gl"), camera, picture)


def growing_milliseconds(rig: Rig) -> list[float]:
    """A frame's time in each ten generations, from when all has compiled until the trees are mature."""
    times = []
    while rig.world.generation < rig.world.rule.scene.steps:
        start = time.perf_counter()
        for _ in range(10):
            rig.step()
            rig.update()
            rig.draw()
        rig.world.simulation.device.finish()
        times.append(1e3 * (time.perf_counter() - start) / 10)
    return times[1:]


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in (each for each in devices if each.name == "gl"):
        full = device.hardware and not quick
        picture = (1920, 1080) if device.hardware else (640, 360)
        at = f"at {size_text(picture)}"

        side, radius = (1024, 205) if full else (128, 26)
        with closing(ball_rig(side, radius, 0, 0.1, picture)) as rig:
            work = f"frame {at}, ball of radius {radius} in {side}^3"
            yield Row(work, "gl", rig.milliseconds("render"), "ms", f"fills {rig.coverage():.0%}")
            yield Row("the same, and copied to a framebuffer", "gl", rig.milliseconds("draw"), "ms")
            rig.settings = Settings(brickmap=False)
            yield Row("the same with no brickmap", "gl", rig.milliseconds("render"), "ms")

        side = 1500 if full else 128
        with closing(ball_rig(side, 0.42 * side, 0.04, 0.3, picture)) as rig:
            work = f"changing ball in {side}^3: step, brickmap and frame {at}"
            yield Row(
                work, "gl", rig.milliseconds("step", "update", "draw"), "ms", f"fills {rig.coverage():.0%}"
            )
            rebuilt = rig.milliseconds("step", "touch", "update", "draw")
            yield Row("the same with every brick rebuilt", "gl", rebuilt, "ms")

        size = (1024, 160, 1024) if full else (64, 80, 64)
        with closing(forest_rig(size, picture)) as rig:
            work = f"forest growing in {size_text(size)}: step, brickmap and frame {at}"
            times = growing_milliseconds(rig)
            yield Row(
                work, "gl", statistics.mean(times), "ms", f"slowest ten generations {max(times):.3g} ms"
            )
            yield Row(
                "its last frame alone", "gl", rig.milliseconds("draw"), "ms", f"fills {rig.coverage():.0%}"
            )
            yield Row("its whole brickmap rebuilt", "gl", rig.milliseconds("touch", "update"), "ms")
