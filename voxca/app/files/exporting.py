"""Which formats the open world can be written in, and writing it with the options of the Files tab."""

import io
import warnings
from dataclasses import dataclass, field

import numpy as np

from voxca.app.session.runner import Stages, Thread
from voxca.app.session.status import WorldStatus
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Size
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot
from voxca.formats.options import parse_export_options
from voxca.formats.output import Output
from voxca.formats.registry import WRITERS
from voxca.formats.solid import Solid
from voxca.world import World


@dataclass
class _StandIn:
    """Stands in for a world, to ask a format whether it takes the rule and the size."""

    rule: Rule
    size: Size

    def snapshot(self) -> Snapshot:
        return Snapshot(self.rule, self.size, 0, 0, {"state": Bricks.pack(np.ones((1, 1, 1), np.uint8))})

    def fits(self, suffix: str) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):
                WRITERS[suffix].resolve()(io.BytesIO(), self)
        except VoxcaError:
            return False
        return True


@dataclass
class Exporting:
    asset: bool = True
    scale: float = 1.0
    lods: int = 1
    sway: bool = False
    teardown: bool = False
    _asked: _StandIn | None = None
    _suffixes: list[str] = field(default_factory=list)

    def write(self, world: World, output: Output, number: int = 0) -> Stages:
        """Writes a data format."""
        idle = () if self.asset else ("lods", "sway")
        options = {name: getattr(self, name) for name in output.writer.options if name not in idle}
        yield Thread.WORKER
        content = Solid.of(world.simulation) if options else world
        output.write(content, parse_export_options(options), number)

    def suffixes(self, status: WorldStatus) -> list[str]:
        if (world := _StandIn(status.rule, status.size)) != self._asked:
            self._asked = world
            self._suffixes = [
                each for each, writer in WRITERS.items() if not writer.selective or world.fits(each)
            ]
        return self._suffixes
