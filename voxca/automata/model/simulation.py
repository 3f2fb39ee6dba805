"""A model's state is its type volume, which only tools change."""

from collections.abc import Mapping

import numpy as np

from voxca.automata.model.rule import ModelRule
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Box, Size
from voxca.core.look import AIR_COLOUR, Look, Palette
from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Stroke, Tool

_ERASE = "erase"


class Model(Simulation[ModelRule]):
    def __init__(self, rule: ModelRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self._volume = PagedVolume(self.scope, size)

    def start(self) -> None:
        """A new model is empty."""

    def step(self, count: int) -> None:
        self.generation += count

    @property
    def type_names(self) -> tuple[str, ...]:
        return ("air", *(f"colour {number + 1}" for number in range(len(self.rule.colours))))

    def types(self, box: Box | None = None) -> Array:
        return self._volume.read_box(box)

    def type_bricks(self) -> Bricks:
        return self._volume.stored()

    def totals(self) -> dict[str, float]:
        return dict(zip(self.type_names, self._volume.counts().tolist(), strict=False))

    def set_types(self, types: Array) -> None:
        self._volume.write(types)

    def layout(self) -> Layout:
        return {"types": (self.size[::-1], np.uint8)}

    def fields(self) -> dict[str, Array]:
        return {"types": self.types()}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        self._load(Bricks.pack(fields["types"]))

    def snapshot(self) -> Snapshot:
        return Snapshot(self.rule, self.size, self.seed, self.generation, {"types": self.type_bricks()})

    def restore(self, snapshot: Snapshot) -> None:
        self.check_layout(snapshot)
        self._load(snapshot.fields["types"])
        self.generation = snapshot.generation

    def _load(self, types: Bricks) -> None:
        if (highest := max(types.fill.max(), types.data.max(initial=0))) > len(self.rule.colours):
            raise VoxcaError(f"type {highest} does not exist; this model has 0 to {len(self.rule.colours)}")
        self._volume.load(types)

    @property
    def palette(self) -> Palette:
        finishes = {each.type: each.model_dump(exclude={"type"}) for each in self.rule.finishes or ()}
        colours = enumerate((AIR_COLOUR, *self.rule.colours))
        return tuple(Look(colour, roughness=0.03, **finishes.get(kind, {})) for kind, colour in colours)

    @property
    def blocks(self) -> tuple[str | None, ...]:
        return (None, *(block or None for block in self.rule.blocks)) if self.rule.blocks else super().blocks

    def view(self, flat: bool, overlay: str | None = None) -> View:
        return View(self._volume, self.palette)

    @property
    def flat(self) -> bool:
        """A model one cell thick is still a solid."""
        return False

    @property
    def tools(self) -> tuple[Tool, ...]:
        names, colours = self.type_names, self.rule.colours
        kinds = self.rule.brushes or range(1, len(names))
        brushes = (Tool(names[kind], colours[kind - 1], shapes=("brush", "line", "box")) for kind in kinds)
        return (*brushes, Tool(_ERASE, AIR_COLOUR, aim="inside", shapes=("brush", "line", "box")))

    def apply(self, stroke: Stroke) -> None:
        kind = 0 if stroke.tool == _ERASE else self.type_names.index(stroke.tool)
        self.paint(stroke.mask(self.size), kind)

    def paint(self, mask: Mask, type_index: int) -> None:
        self._volume.paint(mask, type_index)
