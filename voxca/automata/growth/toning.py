"""Keeps a volume of looks beside a volume of types, for the types that have tones.

A cell's tone follows a score, which adds up how open the cells above it are, a smooth noise and its
height. It depends on the types alone, so any world that has a volume of types can be toned.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from voxca.automata.growth.channels import Channel
from voxca.automata.growth.tones import Tones
from voxca.compute.arrays import DeviceArray
from voxca.compute.kernels import Kernels, Work
from voxca.compute.scope import Scope
from voxca.compute.store import layout
from voxca.compute.store.paged_volume import PagedVolume
from voxca.compute.volume import HostVolume
from voxca.core.grid import Array, ceil_div
from voxca.core.look import Look, Palette

FULL_SCORE = 1024
FIRST_TONE, TONE_COUNT, BY_DEPTH, BY_PATCH, BY_HEIGHT, WAVES = range(6)
TONING_COLUMNS = WAVES + 3
COVER = np.array(
    [(0, y, 0) for y in (1, 2, 3, 5, 8)]
    + [cell for s in (1, -1) for cell in ((2 * s, 1, 0), (0, 1, 2 * s), (3 * s, 6, 0), (0, 6, 3 * s))]
    + [(x, 3, z) for x in (2, -2) for z in (2, -2)],
    np.int32,
)
"""The cells, seen from one below them, that shade it if they are solid."""
COVER_CELLS = len(COVER)
FULLY_OPEN = 9
"""The openness of a cell under the sky. Each solid cell of cover takes 2 from it, so a flank has about 0."""
_NOISE_SPAN = 160
"""Nearly all of the smooth noise lies within a range this wide."""
_DEFINES = layout.DEFINES | {name: value for name, value in globals().items() if type(value) is int}


class Toned(NamedTuple):
    look: Look
    tones: Tones | None


class Toning:
    """The looks of some types: each type's own first, and then every tone."""

    def __init__(self, channels: Sequence[Channel | Toned], height: int) -> None:
        self.height = int(height)
        self.table = np.zeros((len(channels), TONING_COLUMNS), np.int32)
        looks, types = [channel.look for channel in channels], list(range(len(channels)))
        for number, channel in enumerate(channels):
            if tones := channel.tones:
                shares = (
                    tones.depth / 2 / COVER_CELLS,
                    tones.patch * 64 / _NOISE_SPAN,
                    tones.height * 256 / height,
                )
                weights = [round(FULL_SCORE * share) for share in shares]
                waves = [round(4096 / side) for side in tones.size]
                self.table[number] = len(looks), len(tones.colours), *weights, *waves
                looks += [replace(channel.look, colour=str(colour)) for colour in tones.colours]
                types += [number] * len(tones.colours)
        self.palette: Palette = tuple(looks)
        self.types = tuple(types)
        """For each look, the type that has it."""


class TonedVolume:
    """It holds no memory, and costs nothing, until a rule with tones is drawn."""

    def __init__(self, scope: Scope, seed: int) -> None:
        self._scope, self._seed = scope, seed
        self._kernels = Kernels(scope, "growth", "voxca.automata.growth.cpu.toning", _DEFINES)
        self._looks: PagedVolume | None = None
        self._arrays: dict[str, DeviceArray] = {}
        self._toned_by: tuple[int, bytes] | None = None
        self._version = 0
        """Of the types, when the looks were last brought up to date."""

    def of(self, types: PagedVolume, toning: Toning) -> PagedVolume:
        """Indices into the toning's palette."""
        if not toning.table.any():
            return types
        toned_by = toning.height, toning.table.tobytes()
        if toned_by != self._toned_by or self._version < types.all_changed_at:
            count = len(bricks := types.occupied())
            self._keep(wanted=np.append(count, bricks), toning=toning.table, cover=COVER)
            if self._looks is not None:
                self._looks.clear(count)
        else:
            count = self._list_shaded(types) if self._version < types.version else 0
        looks = self._looks = self._looks or PagedVolume(self._scope, types.size, count)
        if count:
            atlas = types.atlas.cells
            self._kernels.tone(
                Work(count, count, 16),
                **looks.writer(count),
                **self._arrays,
                type_table=types.table,
                type_atlas=atlas.array.reshape(-1) if isinstance(atlas, HostVolume) else atlas,
                type_shift=types.atlas.shift,
                top=toning.height,
                size=types.size,
                seed=self._seed,
            )
        self._toned_by, self._version = toned_by, types.version
        return looks

    def _keep(self, **arrays: Array) -> None:
        for name, values in arrays.items():
            kept = DeviceArray.of(self._scope, values.astype(np.int32))
            self._scope.free(self._arrays.get(name))
            self._arrays[name] = kept

    def _list_shaded(self, types: PagedVolume) -> int:
        """Returns how many bricks are wanted."""
        bricks = math.prod(types.bricks)
        work = Work(ceil_div(bricks, layout.PAGE_ROWS), bricks, 1 << 18)
        given = {"type_table": types.table, "type_stamps": types.stamps, "counts": types.bricks}
        while True:
            wanted = self._arrays["wanted"]
            wanted.write(np.zeros(1))
            self._kernels.list_shaded(work, **given, wanted=wanted, since=self._version, room=len(wanted) - 1)
            if (count := int(wanted.peek(1)[0])) < len(wanted):
                return count
            self._keep(wanted=np.zeros(2 * count))
