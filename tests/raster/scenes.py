"""Small worlds for the renderers' tests, with no rule behind them."""

import numpy as np

from voxca.compute.view import View
from voxca.compute.volume import HostVolume
from voxca.core.look import Look

PALETTE = tuple(Look(colour, texture="plain") for colour in ("#102030", "#ff0000", "#00c000", "#4040ff"))
FLESH, LEAF, BARK = 1, 2, 3


def volume_of(array):
    volume = HostVolume(array.shape[::-1])
    volume.write(array)
    return volume


def view_of(types, palette=PALETTE, **extras):
    return View(volume_of(types), palette, **extras)


def tree(seed=0):
    """75x70x37: a ragged crown that crosses chunks' borders, on a trunk with flesh inside."""
    z, y, x = np.ogrid[:37, :70, :75]
    crown = (x - 55) ** 2 + (y - 54) ** 2 + (z - 18) ** 2 < 21**2
    types = LEAF * (crown & (np.random.default_rng(seed).random(crown.shape) < 0.08)).astype(np.uint8)
    types[12:25, :50, 55:68] = BARK
    types[13:24, :49, 56:67] = FLESH
    types[:3, :9, :30] = LEAF
    return types
