"""What each material becomes in Minecraft and in Teardown."""

from collections.abc import Iterable

import numpy as np

from voxca.core.look import rgb
from voxca.formats.solid import Kind

# Teardown takes a voxel's material from its colour number.
_GLASS, _GRASS, _DIRT, _ROCK, _WOOD = range(1, 9), range(9, 25), range(25, 41), range(41, 57), range(57, 73)
_CONCRETE, _METAL, _UNPHYSICAL = range(73, 89), range(121, 137), range(225, 241)

_MATERIALS = {
    "wood": ("oak_log", _WOOD),
    "leaf": ("oak_leaves", _GRASS),
    "grass": ("grass_block[snowy=false]", _GRASS),
    "plant": ("moss_block", _GRASS),
    "soil": ("dirt", _DIRT),
    "mud": ("mud", _DIRT),
    "sand": ("sand", _DIRT),
    "gravel": ("gravel", _DIRT),
    "snow": ("snow_block", _DIRT),
    "ash": ("light_gray_concrete_powder", _DIRT),
    "salt": ("white_concrete_powder", _DIRT),
    "gunpowder": ("gray_concrete_powder", _DIRT),
    "stone": ("stone", _ROCK),
    "char": ("coal_block", _WOOD),
    "metal": ("iron_block", _METAL),
    "tap": ("copper_block", _METAL),
    "drain": ("netherite_block", _METAL),
    "glass": ("glass", _GLASS),
    "ice": ("ice", _GLASS),
    "water": ("water[level=0]", _UNPHYSICAL),
    "lava": ("lava[level=0]", _UNPHYSICAL),
    "oil": ("black_stained_glass", _UNPHYSICAL),
    "acid": ("lime_stained_glass", _UNPHYSICAL),
    "jet_fuel": ("orange_stained_glass", _UNPHYSICAL),
    "fire": ("fire", _UNPHYSICAL),
    "greek_fire": ("soul_fire", _UNPHYSICAL),
    "smoke": ("air", _UNPHYSICAL),
    "gas": ("air", _UNPHYSICAL),
    "steam": ("air", _UNPHYSICAL),
}

_DYES = {
    "white": "#cfd5d6",
    "light_gray": "#7d7d73",
    "gray": "#373a3e",
    "black": "#080a0f",
    "brown": "#603c20",
    "red": "#8e2121",
    "orange": "#e06101",
    "yellow": "#f1af15",
    "lime": "#5ea918",
    "green": "#495b24",
    "cyan": "#157788",
    "light_blue": "#2489c7",
    "blue": "#2d2f8f",
    "purple": "#64209c",
    "magenta": "#a9309f",
    "pink": "#d6658f",
}
"""The colour of each kind of Minecraft's concrete."""


def minecraft_block(kind: Kind) -> str:
    """The rule's choice, or else the material's, or else the block nearest in colour."""
    block = kind.block or _MATERIALS.get(known_material(kind), (None,))[0]
    if block is None:
        dye = list(_DYES)[nearest_colour(kind.look.colour, _DYES.values())]
        block = f"{dye}_{'stained_glass' if kind.clear else 'concrete'}"
    return block if ":" in block else f"minecraft:{block}"


def teardown_numbers(kind: Kind) -> range:
    return _MATERIALS.get(known_material(kind), (None, _GLASS if kind.clear else _CONCRETE))[1]


def nearest_colour(colour: str, choices: Iterable[str]) -> int:
    return int(np.square(np.array([rgb(each) for each in choices]) - rgb(colour)).sum(axis=1).argmin())


def known_material(kind: Kind) -> str:
    """Its material, or "solid" if that says nothing, as for the colours of a model."""
    unspecified = kind.material == "stone" and kind.name != "stone"
    return "solid" if unspecified or kind.material not in _MATERIALS else kind.material
