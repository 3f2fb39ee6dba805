"""The river's colours. A view has finer looks than the world has types: water by depth and by foam."""

import numpy as np

from voxca.automata.river.cells import CellKind
from voxca.core.look import Look, Palette, blend

DYE = "#7df5dc"
TYPES: Palette = (
    Look("#10151c"),
    Look("#6f9445"),
    Look("#c9ced6", roughness=0.03),
    Look("#1f6f9f", roughness=0.02),
    Look("#ffd76a", roughness=0.02),
    Look("#3a2a58", roughness=0.02),
    Look("#bfeaff", roughness=0.02),
    Look("#0a1f3a", roughness=0.02),
)
"""A look for each `CellKind`."""
FIXTURES = {
    cell.value: cell.value for cell in CellKind if cell not in (CellKind.AIR, CellKind.BANK, CellKind.WATER)
}
"""The cells that are drawn in the look of their type."""

SOIL, STONE, BEACH, MEADOW, WOOD, POSITIVE, NEGATIVE, WATER = range(len(TYPES), len(TYPES) + 8)
DEPTH_LEVELS, FOAM_LEVELS = 12, 20


def _water(depth: float, foam: float) -> Look:
    shallow, middling, deep, white = "#62bdb4", "#2385a8", "#12497e", "#f2fbff"
    clear = blend(shallow, middling, 2 * depth) if depth < 0.5 else blend(middling, deep, 2 * depth - 1)
    return Look(blend(clear, white, foam), blend(DYE, white, foam), "plain", 0)


PALETTE: Palette = (
    *TYPES,
    Look("#6b5538", roughness=0.12),
    Look("#595c60", "#a09d96", roughness=0.08),
    Look("#86a650", "#cdbb8a", roughness=0.04),
    Look("#86a650", "#5c8a3c", roughness=0.04),
    Look("#24502b", "#4c8038", roughness=0.08),
    Look("#0b1020", "#ffb45a", "plain", 0),
    Look("#0b1020", "#5ac8ff", "plain", 0),
    *(
        _water(depth, foam)
        for depth in np.linspace(0, 1, DEPTH_LEVELS)
        for foam in np.linspace(0, 1, FOAM_LEVELS)
    ),
)
