"""Makes sandbox worlds from other cells: a grown tree, or another program's file."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from voxca.automata.sandbox.cell import AIR, FULL, MAX_AGE, MAX_MASS, MAX_MATERIALS, OIL, WATER
from voxca.automata.sandbox.fields import FALLEN, FIELDS
from voxca.automata.sandbox.rule import SandboxRule
from voxca.core.bricks import Bricks
from voxca.core.drawn import Drawn
from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Array, Box, Point
from voxca.core.look import rgb
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot

_TILE = 128
_KEPT_IN_A_TURN = ("material", "burning", "age", "amount", "water", "oil", "temperature", "tone")


def from_materials(types: Array, names: Sequence[str], rule: Rule, fill: Array) -> Snapshot:
    """A world in which each cell is the material `names[types[z, y, x]]`.

    `fill` is, for water and oil, the mass in full cells; for the rest, the share of its life that is left.
    """
    if not isinstance(rule, SandboxRule):
        raise VoxcaError(f"a {rule.family} rule has no materials; use a sandbox rule")
    for name in sorted(set(names) - set(rule.type_names)):
        raise unknown("material", name, rule.type_names)
    kinds = np.array([rule.type_names.index(name) for name in names], np.uint8)[types]
    named, mass = ~np.isin(kinds, (AIR, WATER, OIL)), np.rint(fill.clip(0, MAX_MASS / FULL) * FULL)
    arrays = {
        "material": kinds * named,
        "age": np.rint(MAX_AGE * (1 - fill.clip(0, 1))) * named,
        "water": mass * (kinds == WATER),
        "oil": mass * (kinds == OIL),
    }
    fields = {name: Bricks.pack(array.astype(FIELDS[name])) for name, array in arrays.items()}
    return _snapshot(rule, fields, rule.scene.seed)


def from_drawn(drawn: Drawn, materials: Sequence[str], rule: Rule, seed: int) -> Snapshot:
    """A world under `collapse` in which each type is its material, and keeps its colours as tones.

    What is made of something that the rule lacks is wood.
    """
    assert isinstance(rule, SandboxRule)
    material, tone, water, oil = np.zeros((4, 256), np.uint16)
    counts = np.bincount(drawn.cells.fill, minlength=256)
    for block in drawn.cells.data:
        counts += np.bincount(block.ravel(), minlength=256)
    tones: list[dict[str, object]] = []
    for index in 1 + np.argsort(-counts[1:], kind="stable")[: np.count_nonzero(counts[1:])]:
        name, look = materials[drawn.types[index]], drawn.palette[index]
        name = name if name in rule.materials else "wood"
        if name in ("water", "oil"):
            (water if name == "water" else oil)[index] = FULL
            continue
        material[index] = rule.type_names.index(name)
        if rule.materials[name].phase in ("solid", "powder"):
            wanted: dict[str, object] = {"material": name, "colour": look.colour, "texture": look.texture}
            wanted["roughness"] = min(look.roughness, 1)
            if wanted not in tones and len(rule.type_names) + len(tones) < MAX_MATERIALS:
                tones.append(wanted)
            tone[index] = _nearest(tones, name, look.colour)
    tables = {"material": material, "tone": tone, "water": water, "oil": oil}
    fields = {
        name: drawn.cells.mapped(table.astype(FIELDS[name])) for name, table in tables.items() if table.any()
    }
    fields.setdefault("material", Bricks.zeros(drawn.cells.shape, np.uint8))
    return _snapshot(rule.edited(tones=tones, collapse=True, sky="open"), fields, seed)


def rotated(snapshot: Snapshot, left: bool) -> Snapshot:
    """After a quarter turn about z. Everything starts again from rest, under the new way down."""
    width, height, depth = snapshot.size
    shape = (depth, width, height)

    def turned(field: Bricks) -> Bricks:
        tiles = []
        for x, y, z in {*map(tuple, (field.origins(field.occupied()) // _TILE * _TILE).tolist())}:
            # The tiles of the result need not line up with those of the field, so each covers up to two.
            xs = (height - y - _TILE, height - y - 1) if left else (y,)
            ys = (x,) if left else (width - x - _TILE, width - x - 1)
            tiles += [(max(i, 0) // _TILE * _TILE, max(j, 0) // _TILE * _TILE, z) for i in xs for j in ys]
        return Bricks.of_tiles(shape, field.fill.dtype.type(0), ((low, tile(field, low)) for low in {*tiles}))

    def tile(field: Bricks, low: Point) -> Array:
        (x0, y0, z0), (x1, y1, z1) = low, np.minimum(np.add(low, _TILE), shape[::-1]).tolist()
        source = Box((y0, height - x1, z0), (y1, height - x0, z1))
        if not left:
            source = Box((width - y1, x0, z0), (width - y0, x1, z1))
        return np.rot90(field.region(source), -1 if left else 1, (1, 2))

    fields = {name: turned(field) for name, field in snapshot.fields.items() if name in _KEPT_IN_A_TURN}
    fields["motion"] = turned(snapshot.fields["motion"].mapped(np.arange(256, dtype=np.uint8) & FALLEN))
    still = _snapshot(snapshot.rule, fields, snapshot.seed)
    return replace(still, generation=snapshot.generation, extras=snapshot.extras)


def _nearest(tones: list[dict[str, object]], material: str, colour: str) -> int:
    """The number, from 1, of the material's tone that is most like a colour; 0 if it has none."""
    distances = {
        number: np.abs(np.subtract(rgb(str(tone["colour"])), rgb(colour))).sum()
        for number, tone in enumerate(tones, 1)
        if tone["material"] == material
    }
    return min(distances, key=distances.__getitem__, default=0)


def _snapshot(rule: Rule, fields: dict[str, Bricks], seed: int) -> Snapshot:
    material = fields["material"]
    whole = {name: fields.get(name) or Bricks.zeros(material.shape, dtype) for name, dtype in FIELDS.items()}
    return Snapshot(rule, material.size, seed, 0, whole)
