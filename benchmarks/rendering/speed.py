"""Drawing at 1920x1080 with shadows: forests, water, fire and the path tracer."""

import itertools
import math
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from unittest import mock

import numpy as np

import voxca
from benchmarks.harness import Row, raise_clock, seconds
from voxca import sources
from voxca.compute import context
from voxca.compute.device import Device
from voxca.compute.scope import Scope
from voxca.compute.store.schedule import Schedule
from voxca.compute.view import View
from voxca.core.grid import Size, size_text
from voxca.render.camera import PITCH, YAW, Camera, Resolution, vector
from voxca.render.gl.scope import GlScope
from voxca.render.settings import Settings
from voxca.render.stage import Stage
from voxca.world import World

_FRAMES = 20
"""Queued before each wait for the GPU, as in a window."""
_PATH_SAMPLES = 16
_LANDSCAPES = {
    "valley": ((0.92, 0.7, 1.05), (0.55, 0.08, 0.6)),
    "wildfire": ((0.85, 1.04, 1.4), (0.52, 0.26, 0.42)),
}
"""A camera's place and target, as shares of the world's size: across the pond, and facing the fire."""


class Rig:
    """A world on a stage. Its camera never quite rests, so every frame is drawn anew, at full resolution."""

    def __init__(self, world: World, camera: Camera, size: Resolution) -> None:
        self.world, self.camera, self.size = world, camera, size
        self.device = world.simulation.device
        self.stage, self.settings = Stage(), Settings()
        self.view: View | None = None
        """If set, it is drawn in place of the world's own."""
        self._scope = GlScope(context.current())
        self._framebuffer = self._scope.framebuffer(self._scope.texture(size, 4, "f1"))
        self._nudges = itertools.cycle((0, 1e-3))
        self.update()

    def update(self) -> None:
        self.stage.update(self._shown(), self.settings)

    def render(self) -> None:
        self.stage.render(self._nudged(), self.settings, self.size)

    def draw(self) -> None:
        """Renders, tone maps, and copies the picture to a framebuffer, as the window does."""
        self.stage.draw(self._nudged(), self.settings, self._framebuffer, (0, 0, *self.size))

    def step(self) -> None:
        self.world.simulation.step(1)

    def touch(self) -> None:
        self._shown().types.touch_all()

    def milliseconds(self, *parts: str) -> float:
        """For a frame made of the named methods."""
        frames = _FRAMES if self.device.hardware else 1

        def work() -> None:
            for part in parts * frames:
                getattr(self, part)()

        return 1e3 * seconds(work, self.device, repeats=5) / frames

    def path_milliseconds(self) -> float:
        """For each further sample of a picture."""
        settings, more = replace(self.settings, renderer="path"), _PATH_SAMPLES if self.device.hardware else 1
        self.stage.update(self._shown(), settings)
        few, many = (
            seconds(lambda n=n: self.stage.picture(self.camera, settings, self.size, n), self.device, 3)
            for n in (1, 1 + more)
        )
        self.update()
        return 1e3 * (many - few) / more

    def filling(self) -> str:
        return f"fills {np.isfinite(self.stage.depth(self.camera, self.settings, self.size)).mean():.0%}"

    def megabytes(self) -> float:
        """The world's memory, with what is drawn."""
        return (self.world.memory + self.stage.nbytes) / 1e6

    def close(self) -> None:
        self.stage.release()
        self._scope.release()
        self.world.close()

    def _shown(self) -> View:
        return self.view or self.world.simulation.view(False)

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
    times: list[float] = []
    while rig.world.generation < rig.world.rule.scene.steps:
        if len(times) == 1:
            raise_clock(rig.device)
        start = time.perf_counter()
        for _ in range(10):
            rig.step()
            rig.update()
            rig.draw()
        rig.device.finish()
        times.append(1e3 * (time.perf_counter() - start) / 10)
    return times[1:]


@contextmanager
def tidyings(device: Device) -> Iterator[list[float]]:
    """Gives a list, which collects the milliseconds of each tidying."""
    times, tidy = [], Schedule.tidy

    def timed(schedule: Schedule) -> None:
        start = time.perf_counter()
        tidy(schedule)
        device.finish()
        times.append(1e3 * (time.perf_counter() - start))

    with mock.patch.object(Schedule, "tidy", timed):
        yield times


def forest_rows(rig: Rig) -> Iterator[Row]:
    with tidyings(rig.device) as tidied:
        times = growing_milliseconds(rig)
    work = f"forest growing in {size_text(rig.world.size)}: step, brickmap and {size_text(rig.size)} frame"
    yield Row(work, "gl", statistics.mean(times), "ms", f"slowest ten generations {max(times):.3g} ms")
    if tidied:
        yield Row("its longest tidying", "gl", max(tidied), "ms", f"of {len(tidied)}")
    yield Row("its memory when grown", "gl", rig.megabytes(), "MB")
    yield Row("its last frame alone", "gl", rig.milliseconds("draw"), "ms", rig.filling())
    yield Row("its whole brickmap rebuilt", "gl", rig.milliseconds("touch", "update"), "ms")
    yield Row("one path-traced sample of it, with three bounces", "gl", rig.path_milliseconds(), "ms")
    view = rig.world.simulation.view(False)
    rig.view = replace(view, palette=tuple(replace(look, translucency=0) for look in view.palette))
    rig.update()
    yield Row("its last frame, if leaves let no light through", "gl", rig.milliseconds("draw"), "ms")


def landscape_rows(world: World, name: str, picture: Resolution) -> Iterator[Row]:
    eye, target = (vector(np.multiply(place, world.size)) for place in _LANDSCAPES[name])
    with closing(Rig(world, Camera.looking_at(eye, target), picture)) as rig:
        work = f"{name} in {size_text(world.size)}: a frame"
        yield Row(work, "gl", rig.milliseconds("draw"), "ms", rig.filling())
        yield Row("  its whole brickmap rebuilt", "gl", rig.milliseconds("touch", "update"), "ms")
        yield Row("  one path-traced sample", "gl", rig.path_milliseconds(), "ms")


def peak_megabytes(rig: Rig, steps: int) -> float:
    """It looks after each allocation, since an old pool and a new one are held together within a step."""
    held, own = [rig.megabytes()], Scope.own

    def counted(scope: Scope, resource: object) -> object:
        own(scope, resource)
        held.append(rig.megabytes())
        return resource

    with mock.patch.object(Scope, "own", counted):
        rig.world.step(steps)
    return max(*held, rig.megabytes())


def wide_forest_rows(size: Size, picture: Resolution) -> Iterator[Row]:
    start = time.perf_counter()
    with closing(forest_rig(size, picture)) as rig:
        rig.draw()
        rig.device.finish()
        yield Row(
            f"forest in {size_text(size)}: to its first frame",
            "gl",
            1e3 * (time.perf_counter() - start),
            "ms",
        )
        peak = peak_megabytes(rig, rig.world.rule.scene.steps)
        rig.update()
        yield Row("its frame when grown", "gl", rig.milliseconds("draw"), "ms", rig.filling())
        yield Row("its memory", "gl", rig.megabytes(), "MB", f"{peak:.0f} MB at its peak")


def ball_rows(full: bool, picture: Resolution) -> Iterator[Row]:
    side, radius = (1024, 205) if full else (128, 26)
    with closing(ball_rig(side, radius, 0, 0.1, picture)) as rig:
        work = f"ball of radius {radius} in {side}^3: rays and light alone"
        yield Row(work, "gl", rig.milliseconds("render"), "ms", rig.filling())
        yield Row("the same, tone mapped and copied to a framebuffer", "gl", rig.milliseconds("draw"), "ms")
        rig.settings = Settings(brickmap=False)
        yield Row("its rays with no brickmap", "gl", rig.milliseconds("render"), "ms")

    side = 1500 if full else 128
    with closing(ball_rig(side, 0.42 * side, 0.04, 0.3, picture)) as rig:
        work = f"changing ball in {side}^3: step, brickmap and frame"
        yield Row(work, "gl", rig.milliseconds("step", "update", "draw"), "ms", rig.filling())
        rebuilt = rig.milliseconds("step", "touch", "update", "draw")
        yield Row("the same with every brick rebuilt", "gl", rebuilt, "ms")


def rows(device: Device, quick: bool) -> Iterator[Row]:
    full = device.hardware and not quick
    picture = (1920, 1080) if device.hardware else (320, 180)
    size = (1024, 160, 1024) if full else (64, 80, 64)
    with closing(forest_rig(size, picture)) as rig:  # some kernels compile only when the trees are large
        rig.world.step(rig.world.rule.scene.steps)
    with closing(forest_rig(size, picture)) as rig:
        yield from forest_rows(rig)
    for name in _LANDSCAPES:
        world = voxca.load(name, None if full else (96, 96, 96), backend="gl")
        world.step(world.rule.scene.steps if device.hardware else 10)
        yield from landscape_rows(world, name, picture)
    yield from ball_rows(full, picture)
    if full:
        yield from wide_forest_rows((4096, 128, 4096), picture)
