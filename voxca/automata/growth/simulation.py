"""The growth family as a `Simulation`."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from voxca.automata.growth import mould
from voxca.automata.growth.heat import HeatMap
from voxca.automata.growth.rule import GrowthRule
from voxca.automata.growth.stepping import GrowthSystem
from voxca.automata.growth.toning import TonedVolume, Toning
from voxca.automata.growth.walls import walls_of, within
from voxca.automata.simulation import Layout, Simulation
from voxca.compute.device import Device
from voxca.compute.view import View
from voxca.core.bricks import Bricks
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaWarning
from voxca.core.grid import Array, Box, Size, size_text
from voxca.core.look import Palette
from voxca.core.mask import Mask
from voxca.core.snapshot import Snapshot
from voxca.core.tools import Shape, Stroke, Tool


class Growth(Simulation[GrowthRule]):
    dispatches = ("fused", "per-type")

    def __init__(self, rule: GrowthRule, size: Size, seed: int, device: Device) -> None:
        super().__init__(rule, size, seed, device)
        self.system = GrowthSystem(self.scope, size, seed, rule)
        self._heat = HeatMap(self.system)
        self._toning, self._toned = _toning(rule, size), TonedVolume(self.scope, seed)
        self._cut_off = False
        self._edited_under: str | None = None
        """The dispatch that was chosen when the rule was last edited."""

    def start(self) -> None:
        background = np.array(self.rule.background, np.uint8)
        spaces = {value: Bricks.full(self.size[::-1], value) for value in set(background)}
        channels = self._walled([spaces[value] for value in background])
        points, cells = self._seedlings()
        for number in np.flatnonzero((cells != background).any(axis=0)):
            channels[number] = channels[number].with_cells(points, cells[:, number])
        self.system.load(channels)

    def _seedlings(self) -> tuple[Array, Array]:
        """The cells [n, (x, y, z)] that are planted, and the channels of each."""
        sites, kinds = zip(*self.rule.seedlings(self.size, self.seed), strict=True)
        points, cells = np.concatenate(sites), np.repeat(np.array(kinds, np.uint8), list(map(len, sites)), 0)
        kept = np.flatnonzero(((points >= 0) & (points < self.size)).all(axis=1))
        if (walls := self._walls()) is not None:
            kept = kept[walls.at(points[kept]) != mould.WALL]
        return points[kept], cells[kept]

    def step(self, count: int) -> None:
        # An edited rule never waits for a compile, until another dispatch is chosen.
        if self.dispatch != self._edited_under:
            self._edited_under = None
        self.system.choose(self.dispatch, may_compile=self._edited_under is None)
        schedule = self.system.schedule
        self._heat.outdated |= schedule.awake > 0
        schedule.generation = before = self.generation
        try:
            schedule.run(count)
        finally:
            self.generation = schedule.generation
        self._say_if_cut_off(before)

    def _say_if_cut_off(self, before: int) -> None:
        """Looks at a tree in a grid smaller than its own three times as it grows, and warns once."""
        scene = self.rule.scene
        due = any(before < scene.steps // part <= self.generation for part in (4, 2, 1))
        if self._cut_off or not due or not scene.may_not_fit(self.size):
            return
        bounds = self.type_bricks().bounds()
        if bounds and scene.is_cut_off(bounds, self.size):
            self._cut_off = True
            lower = ", or a lower height" if "height" in self.rule.dials else ""
            cause = f"a {size_text(self.size)} grid cuts this tree off"
            warnings.warn(
                f"{cause}; use a size of {size_text(scene.size)}{lower}", VoxcaWarning, stacklevel=4
            )

    def adopt(self, rule: GrowthRule) -> bool:
        if _layers(rule) != _layers(self.rule):
            return False
        if (rule.passes, rule.luck_shift(self.size)) != (self.rule.passes, self.rule.luck_shift(self.size)):
            self.system.set_rule(rule)
            self._edited_under = self.dispatch
        self.rule, self._toning = rule, _toning(rule, self.size)
        return True

    def release(self) -> None:
        self.system.schedule.prepare_again()
        super().release()

    @property
    def type_names(self) -> tuple[str, ...]:
        return self.rule.type_names

    def types(self, box: Box | None = None) -> Array:
        return self.system.shown_types().read_box(box)

    def type_bricks(self) -> Bricks:
        return self.system.shown_types().stored()

    def set_types(self, types: Array) -> None:
        packed, brushes = Bricks.pack(types), np.zeros((256, len(self.rule.channel_names)), np.uint8)
        brushes[: len(self.type_names)] = [self.rule.brush(name) for name in self.type_names]
        self.system.load(self._walled([packed.mapped(values) for values in brushes.T]))

    def totals(self) -> dict[str, float]:
        return dict(zip(self.type_names, self.system.shown_types().counts().tolist(), strict=False))

    def layout(self) -> Layout:
        return dict.fromkeys(self.rule.channel_names, (self.size[::-1], np.uint8))

    def fields(self) -> dict[str, Array]:
        return {name: bricks.unpack() for name, bricks in self._channels()}

    def set_fields(self, fields: Mapping[str, Array]) -> None:
        self.system.load([Bricks.pack(fields[name]) for name in self.rule.channel_names])

    def snapshot(self) -> Snapshot:
        return Snapshot(self.rule, self.size, self.seed, self.generation, dict(self._channels()))

    def _channels(self) -> Iterator[tuple[str, Bricks]]:
        names = self.rule.channel_names
        return zip(names, self.system.layers.stored(len(names)), strict=True)

    def restore(self, snapshot: Snapshot) -> None:
        self.check_layout(snapshot)
        self.system.load([snapshot.fields[name] for name in self.rule.channel_names])
        self.generation = snapshot.generation

    def _walled(self, channels: list[Bricks]) -> list[Bricks]:
        if (walls := self._walls()) is not None:
            channels[self.rule.channel_names.index(mould.CHANNEL)] = walls
        return channels

    def _walls(self) -> Bricks | None:
        shape = self.rule.scene.mould
        return None if shape is None else walls_of(shape, self.size, self.seed)

    @property
    def palette(self) -> Palette:
        return self.rule.palette

    def view(self, flat: bool, overlay: str | None = None) -> View:
        if overlay is not None:
            return self._heat.view(self.rule.channel_names.index(overlay))
        self._heat.hide()
        return View(self._toned.of(self.system.shown_types(), self._toning), self._toning.palette)

    def drawn(self) -> Drawn:
        looks = self._toned.of(self.system.shown_types(), self._toning)
        return Drawn(looks.stored(), self._toning.palette, self._toning.types)

    @property
    def blocks(self) -> tuple[str | None, ...]:
        return self.rule.blocks

    def subject(self) -> Box:
        return self.rule.subject(self.size)

    @property
    def overlays(self) -> tuple[str, ...]:
        return self.rule.channel_names

    @property
    def awake(self) -> int:
        """About how many bricks the next step will visit."""
        return self.system.schedule.awake

    def status(self) -> str:
        return f"{self.awake:,} brick{'s' * (self.awake > 1)} awake" if self.awake else "at rest"

    @property
    def tools(self) -> tuple[Tool, ...]:
        shapes: tuple[Shape, ...] = ("brush", "line", "box")
        painted = zip(self.type_names[1:], self.palette[1:], strict=True)
        return (
            *(Tool(name, look.colour, f"Paint {name}", shapes=shapes) for name, look in painted),
            Tool("erase", "#30343c", "Cut away", aim="inside", shapes=shapes),
            Tool("plant", "#b5d96a", "Plant a new tree on the ground", aim="ground", drags=False),
        )

    def apply(self, stroke: Stroke) -> None:
        if stroke.tool == "plant":
            spot = np.array([(stroke.end[0], 0, stroke.end[2])])
            self._paint(Mask.of_points(self.size, spot), self.rule.seedling)
        else:
            self.paint(
                stroke.mask(self.size), 0 if stroke.tool == "erase" else self.type_names.index(stroke.tool)
            )

    def paint(self, mask: Mask, type_index: int) -> None:
        self._paint(mask, self.rule.brush(self.type_names[type_index]))
        if mask and type_index == 0 and self.rule.falls:
            from voxca.automata.growth.cpu.pruning import budding_channels, loose_cells

            budding = list(self.system.layers.stored_layers(budding_channels(self.rule)))
            loose = loose_cells(self.type_bricks(), budding, self.materials, mask, self._ground())
            self._paint(loose, self.rule.background)

    def _ground(self) -> set[int]:
        """The layers in which wood may be rooted."""
        shape = self.rule.scene.mould
        return {0} if shape is None else {y for _, y, _ in shape.seedlings}

    def _paint(self, mask: Mask, values: Sequence[int]) -> None:
        if (walls := self._walls()) is not None:
            mask = within(mask, walls)
        if mask:
            self.system.paint(mask, values)
            self._heat.outdated = True


def _toning(rule: GrowthRule, size: Size) -> Toning:
    return Toning(rule.visible, (rule.scene.extent or size)[1])


def _layers(rule: GrowthRule) -> tuple:
    """What an edit must keep, for the world to go on in the same store."""
    return rule.channel_names, len(rule.type_names), len(rule.passes)
