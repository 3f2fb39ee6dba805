"""What each code of the matter means to a tree. A code is a kind with the flags of `sandbox.codes`."""

import numpy as np

from voxca.automata.landscape.rule import LandscapeRule
from voxca.automata.sandbox.codes import ALIGHT, FALLEN, KIND, THIN
from voxca.core.grid import Array

FREE = 1  # a tree may take its place: air, gas or snow cover
BEARS = 2  # a solid or a powder, on which things can stand
WOOD = 4  # a part of a tree, living or dead, that has not been let go
LEAF = 8
LIQUID = 16
WATER = 32  # half a cell or more
FALLS = 64  # a solid that is let go when nothing holds it up
LOOSE = 128  # a powder, or a solid that has been let go
FERTILE = 256  # a seed can take root in it
BURNT = 512  # alight, or char
AFLAME = 1024  # alight, or fire
SHADE_AT = 12
"""Above the flags is how much shade it gives."""
OPAQUE = 128
"""The shade in a block that stops all light: a roof one cell thick, or two blocks full of leaves."""
CODES = 2 * max(ALIGHT, FALLEN, THIN)
_SHADE = {"leaf": 1, "wood": 2, "glass": 0, "ice": 0, "snow cover": 0}
_FERTILE = ("grass", "soil", "ash", "burnt grass")


def traits_of(rule: LandscapeRule) -> Array:
    """For each code."""
    matter = rule.matter
    made_of = dict(zip(matter.type_names, rule.type_materials, strict=True))
    grown = {
        matter.type_names[kind] for n in range(len(rule.species)) for kind in rule.species_kinds(n)[1:]
    } | {"char", "dead wood", "rotten wood"}
    kinds = np.zeros(256, np.uint16)
    for kind, name in enumerate(matter.kinds):
        material = matter.materials[name]
        if material.phase == "gas" or name == "snow cover":
            kinds[kind] = FREE | AFLAME * (name == "fire")
        elif material.phase == "liquid":
            kinds[kind] = LIQUID | WATER * (name == "water")
        else:
            kinds[kind] = (
                BEARS
                | (LEAF if made_of[name] == "leaf" else WOOD) * (name in grown)
                | FALLS * (material.falls and name not in _FERTILE)
                | LOOSE * (material.phase == "powder")
                | FERTILE * (name in _FERTILE)
                | BURNT * (name == "char")
                | _SHADE.get(made_of[name], 8) << SHADE_AT
            )
    codes = np.arange(CODES)
    traits = kinds[codes & KIND]
    traits[codes & ALIGHT != 0] |= BURNT | AFLAME
    traits[codes & THIN != 0] &= ~np.uint16(WATER)
    fallen = codes & FALLEN != 0
    traits[fallen] = traits[fallen] & ~np.uint16(WOOD | LEAF | FALLS) | LOOSE
    return traits
