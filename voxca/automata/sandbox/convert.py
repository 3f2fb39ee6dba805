"""Makes sandbox worlds from plain arrays: a grown tree, or another program's file."""

from collections.abc import Sequence

import numpy as np

from voxca.automata.sandbox import fields
from voxca.automata.sandbox.rule import SandboxRule
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Array
from voxca.core.rule import Rule
from voxca.core.snapshot import Snapshot

_FOLIAGE = ("leaf", "leaves", "needle", "frond", "blossom", "flower", "fruit")


def from_materials(
    types: Array, names: Sequence[str], rule: Rule, fill: Array | None = None, seed: int | None = None
) -> Snapshot:
    """A world in which each cell is the material `names[types[z, y, x]]`.

    `fill` is, for water and oil, the mass in full cells; for the rest, the share of its life that is left.
    """
    if not isinstance(rule, SandboxRule):
        raise VoxcaError(f"a {rule.family} rule has no materials; use a sandbox rule")
    for name in sorted(set(names) - set(rule.type_names)):
        raise unknown("material", name, rule.type_names)
    kinds = np.array([rule.type_names.index(name) for name in names], np.uint8)
    packed = {name: Bricks.pack(array) for name, array in fields.of_types(kinds[types], fill).items()}
    depth, height, width = types.shape
    return Snapshot(rule, (width, height, depth), rule.scene.seed if seed is None else seed, 0, packed)


def from_trees(types: Array, type_names: Sequence[str], rule: Rule, seed: int) -> Snapshot:
    """Foliage becomes leaf, a type named after a material becomes that, and all else wood."""
    materials = rule.type_names if isinstance(rule, SandboxRule) else ()

    def material(name: str) -> str:
        if name in materials:
            return name
        return "leaf" if any(word in name for word in _FOLIAGE) else "wood"

    return from_materials(types, ["air", *map(material, type_names[1:])], rule, seed=seed)
