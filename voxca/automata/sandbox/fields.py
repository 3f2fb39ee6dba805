"""The named arrays that users see and saves hold, and their packing into the words of cells."""

from collections.abc import Mapping

import numpy as np

from voxca.automata.sandbox import cell
from voxca.automata.sandbox.cell import AIR, FULL, MAX_MASS, OIL, WATER
from voxca.automata.sandbox.packed import kinds_of
from voxca.automata.sandbox.rule import SandboxRule
from voxca.automata.sandbox.table import Table
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Size

FIELDS: dict[str, type[np.generic]] = {
    "material": np.uint8,  # 0 for air, and for water and oil unless they burn
    "burning": np.uint8,  # 1 where that material burns in place
    "age": np.uint8,  # 0 to 7
    "amount": np.uint16,  # the mass of that material; 0 is a full cell
    "water": np.uint16,
    "oil": np.uint16,
    "pressure": np.uint32,
    "motion": np.uint8,  # the bits below
    "velocity_x": np.float32,  # cells a step
    "velocity_y": np.float32,
    "velocity_z": np.float32,
    "temperature": np.float32,  # degrees above that of the air
    "tone": np.uint8,  # 0, or which of the rule's tones the material has, from 1
    "stagnation": np.uint8,  # 0 to 63: see cell.STAGNATION
}
_ADDED = ("velocity_x", "velocity_y", "velocity_z", "temperature", "tone"), ("stagnation",)
"""An older save may lack the whole of a group."""
_SUPPORTED, _GROUNDED, _SEALED, FALLEN = 16, 32, 64, 128
"""Lower bits of `motion` are ignored."""
_HOTTEST = 4000


def completed(fields: Mapping[str, Bricks], size: Size) -> dict[str, Bricks]:
    """A save's fields, with zeros for those that are newer than it."""
    missing = (name for group in _ADDED if fields.keys().isdisjoint(group) for name in group)
    return {**fields, **{name: Bricks.zeros(size[::-1], FIELDS[name]) for name in missing}}


class Coder:
    """Turns words [WORDS, ...] into fields and types [...], and back."""

    def __init__(self, rule: SandboxRule, table: Table) -> None:
        self._table, self._types, self._tones = table, len(rule.type_names), len(rule.tones)
        self.type_of = np.zeros(256, np.uint8)
        """For each kind."""
        self.type_of[: len(rule.kinds)] = [rule.type_names.index(name) for name in rule.kinds]
        self._fire = rule.type_names.index("fire") if "fire" in rule.materials else AIR
        self._tone_of = np.maximum(np.arange(256) - self._types + 1, 0).astype(np.uint8)

    def types(self, words: Array) -> Array:
        """What burns is `fire`. A liquid is air if its cell is under half full, unless more lies on it."""
        matter, types = words[0], self.type_of[kinds_of(words)]
        thin = (matter & cell.PHASE_BITS == cell.LIQUID) & (mass_of(words) < cell.HALF)
        weight = self._table.trait(cell.WEIGHT)[matter[thin] & cell.STATE_BITS]
        thin[thin] = words[3][thin] & cell.MAX_PRESSURE <= weight * (2 * FULL // cell.WATER_WEIGHT)
        types[thin] = AIR
        types[matter & cell.BURNING != 0] = self._fire
        return types

    def unpack(self, words: Array) -> dict[str, Array]:
        matter, drift, heat, load = words
        kinds, mass, burning = kinds_of(words), mass_of(words).astype(np.uint16), matter & cell.BURNING != 0
        water, oil = (kinds == WATER) & ~burning, (kinds == OIL) & ~burning
        named = (kinds != AIR) & ~water & ~oil
        fallen = (matter ^ self._table.trait(cell.FRESH)[matter & cell.STATE_BITS]) & cell.PHASE_BITS != 0
        motion = (matter // (cell.SUPPORTED // _SUPPORTED) & (_SUPPORTED | _GROUNDED)).astype(np.uint8)
        values = {
            "material": self.type_of[kinds] * named,
            "burning": burning,
            "age": matter >> cell.AGE_SHIFT & cell.MAX_AGE,
            "amount": mass * (named & (mass != FULL)),
            "water": mass * water,
            "oil": mass * oil,
            "pressure": load & cell.MAX_PRESSURE,
            "motion": motion | (load & cell.SEALED != 0) * np.uint8(_SEALED) | fallen * np.uint8(FALLEN),
            "velocity_x": drift.astype(np.int16) / np.float32(cell.SPEED),
            "velocity_y": heat.astype(np.int16) / np.float32(cell.SPEED),
            "velocity_z": (drift >> 16).astype(np.int16) / np.float32(cell.SPEED),
            "temperature": (heat >> 16).astype(np.int16) / np.float32(cell.DEGREE),
            "tone": self._tone_of[kinds],
            "stagnation": load >> cell.LEVEL_SHIFT,
        }
        return {name: values[name].astype(dtype, copy=False) for name, dtype in FIELDS.items()}

    def check(self, fields: Mapping[str, Bricks]) -> None:
        limits = {"material": self._types - 1, "burning": 1, "age": cell.MAX_AGE, "tone": self._tones}
        limits |= dict.fromkeys(("amount", "water", "oil"), MAX_MASS) | {"pressure": cell.MAX_PRESSURE}
        limits |= {f"velocity_{axis}": cell.REACH for axis in "xyz"} | {"temperature": _HOTTEST}
        limits["stagnation"] = cell.STAGNATION >> cell.LEVEL_SHIFT
        for name, limit in limits.items():
            parts = (fields[name].fill, fields[name].data)
            most = max((part.max(initial=0) for part in parts), key=abs)
            least = min(part.min(initial=0) for part in parts)
            if not -limit <= least <= most <= limit:
                found = most if least >= -limit else least
                raise VoxcaError(f"field '{name}' holds {found}, and its limit is {limit}; clip it first")

    def kinds(self, material: Array, tone: Array) -> Array:
        """A tone of another material is ignored."""
        toned = np.where(tone > 0, tone + np.uint8(self._types - 1), material)
        return np.where(self.type_of[toned] == material, toned, material)

    def pack(self, fields: Mapping[str, Array], inside: Array) -> Array:
        """From fields [brick, z, y, x] that have been checked. Only the cells `inside` the world count."""

        def wide(name: str, scale: int = 1) -> Array:
            return (
                np.rint(fields[name] * scale).astype(np.int32) if scale > 1 else fields[name].astype(np.int32)
            )

        named = fields["material"] != AIR
        if (np.isin(fields["material"], (WATER, OIL)) & (fields["burning"] == 0)).any():
            raise VoxcaError(
                "field 'material' names water or oil; put 0 there, and their mass in their own field"
            )
        free = ~named & inside
        water, oil = _separated(wide("water") * free, wide("oil") * free, free)
        kinds = np.where(
            named, self.kinds(fields["material"], fields["tone"]), (water > 0) * WATER + (oil > 0) * OIL
        )
        mass = np.where(named, np.where(fields["amount"], fields["amount"], FULL), water + oil).astype(
            np.int32
        )
        fresh = self._table.trait(cell.FRESH)[
            kinds.astype(np.int32) << cell.KIND_SHIFT | wide("burning") * named
        ]
        present, motion = kinds != AIR, wide("motion")

        matter = fresh & ~(MAX_MASS << cell.MASS_SHIFT) | mass << cell.MASS_SHIFT
        matter |= wide("age") * present << cell.AGE_SHIFT
        matter[(motion & FALLEN != 0) & (matter & cell.PHASE_BITS == cell.SOLID)] ^= cell.SOLID ^ cell.POWDER
        loose, liquid = (
            present & (matter & cell.PHASE_BITS != cell.SOLID),
            matter & cell.PHASE_BITS == cell.LIQUID,
        )
        x, y, z = (wide(f"velocity_{axis}", cell.SPEED) * loose for axis in "xyz")
        matter |= (motion & (_SUPPORTED | _GROUNDED)) * (cell.SUPPORTED // _SUPPORTED) * loose
        matter[y > 0] |= cell.RISING
        load = wide("pressure") | (motion & _SEALED) * (cell.SEALED // _SEALED)
        load = (load | wide("stagnation") << cell.LEVEL_SHIFT) * liquid * (wide("pressure") > 0)
        heat = y & 0xFFFF | wide("temperature", cell.DEGREE) * present << 16
        return np.stack([matter, x & 0xFFFF | z << 16, heat, load])


def mass_of(words: Array) -> Array:
    return words[0] >> cell.MASS_SHIFT & MAX_MASS


def _separated(water: Array, oil: Array, free: Array) -> tuple[Array, Array]:
    """A cell holds one liquid. Where it is given both, one moves to the nearest cells that can take it."""
    for place in map(tuple, np.argwhere((water > 0) & (oil > 0))):
        pairs = [(oil, water), (water, oil)][:: 1 if oil[place] <= water[place] else -1]
        for scope in (slice(place[0], place[0] + 1), slice(0, len(water))):  # its own brick, or else any
            for moved, other in pairs:
                room = (MAX_MASS - moved[scope]) * (free[scope] & (moved[scope] >= other[scope]))
                here = (place[0] - scope.start, *place[1:])
                room[here] = 0
                if water[place] and oil[place] and room.sum() >= moved[place]:
                    targets = np.argwhere(room)
                    nearest = tuple(targets[np.argsort(abs(targets - here).sum(axis=1), kind="stable")].T)
                    left = moved[place] - np.cumsum(room[nearest]) + room[nearest]
                    moved[scope][nearest] += np.clip(left, 0, room[nearest])
                    moved[place] = 0
            if not (water[place] and oil[place]):
                break
        else:
            raise VoxcaError("a cell has both water and oil, and no other has room for either; give it one")
    return water, oil
