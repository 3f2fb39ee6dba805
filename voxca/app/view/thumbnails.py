"""Grows worlds beside the open one, a little at a time, and keeps a small picture of each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import moderngl
import numpy as np

from voxca.app.session.messages import Messages
from voxca.app.session.runner import Job, Runner, Stages, Thread
from voxca.app.view.warm_up import once_compiled
from voxca.compute import context
from voxca.core.grid import Array
from voxca.core.rule import Rule
from voxca.render.stage import Stage
from voxca.render.still import still
from voxca.world import World

_PIXELS = (160, 160)


def texture_of(picture: Array) -> moderngl.Texture:
    """Of a uint8 [height, width, 3] array. It is freed when it is dropped."""
    height, width, components = picture.shape
    return context.current().texture((width, height), components, np.ascontiguousarray(picture))


class Thumbnail(NamedTuple):
    rule: Rule
    seed: int
    texture: moderngl.Texture


@dataclass
class Album:
    pictures: list[Thumbnail] = field(default_factory=list)
    growing: bool = True
    """Clear it to stop the work."""
    interrupted: bool = False
    """Whether another album took its turn."""


class Thumbnails:
    def __init__(self, messages: Messages) -> None:
        self.runner = Runner(messages.report)
        self._stage: Stage | None = None
        self._latest = Album(growing=False)

    @property
    def busy(self) -> bool:
        return not self.runner.idle

    def start(self, worlds: Iterator[World | None]) -> Album:
        """`worlds` gives None after each short spell of work. An album that is still growing is stopped."""
        self._latest.interrupted = self._latest.growing
        self._latest.growing, self._latest = False, Album()
        self.runner.start([Job(self._fill(self._latest, worlds))])
        return self._latest

    def tick(self) -> None:
        self.runner.advance()

    def close(self) -> None:
        self.runner.close()

    def _fill(self, album: Album, worlds: Iterator[World | None]) -> Stages:
        try:
            yield Thread.WORKER
            for world in worlds:
                if world is not None:
                    yield Thread.UI_NEXT_FRAME
                    album.pictures.append((yield from once_compiled(partial(self._photograph, world))))
                yield Thread.WORKER
                if not album.growing:
                    break
        finally:
            album.growing = False

    def _photograph(self, world: World) -> Thumbnail:
        stage, self._stage = self._stage or Stage(), None  # one that fails halfway is not used again
        samples = 4 if context.is_hardware(context.current()) else 1
        picture = still(stage, world.simulation, _PIXELS, "raymarch", samples=samples, pitch=8)
        self._stage = stage
        world.close()
        return Thumbnail(world.rule, world.seed, texture_of(picture))
