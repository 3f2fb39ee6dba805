"""Small worlds to draw, and the plain traversal that defines what a ray hits."""

import numpy as np

from voxca.compute.backends import open_device
from voxca.compute.view import View
from voxca.core.look import Look

PALETTE = (Look("#000000"), Look("#c03020", texture="plain"), Look("#2040c0", texture="plain"))
STONE, WATER, SURFACE, GLASS, LAMP, FLAME, SMOKE, LEAF, CHALK, CRYSTAL, STEAM, GREY = range(1, 13)
MATTER = (
    Look("#000000"),
    Look("#a09888", texture="cells", roughness=0.15),
    Look("#2b7fb0", transparency=0.85, form="liquid"),
    Look("#2b7fb0", transparency=0.85, form="liquid", part_filled=True),
    Look("#e03030", transparency=0.6),
    Look("#ffd8a0", texture="plain", emission=12),
    Look("#ffb030", "#e03008", transparency=0.75, form="gas", emission=6),
    Look("#4a4846", "#8a8886", transparency=0.7, form="gas"),
    Look("#62982f", translucency=0.4),
    Look("#ffffff", texture="plain"),
    Look("#ffffff", transparency=1),
    Look("#ffffff", transparency=0.7, form="gas"),
    Look("#bcbcbc", texture="plain"),
)
"""One palette with every kind of look, so that the tests of light share their shaders."""


def view_of(cells, backend="cpu", palette=PALETTE, shade=None):
    def volume(array):
        made = open_device(backend).volume(array.shape[::-1])
        made.write(array.astype(np.uint8))
        return made

    return View(volume(cells), palette, None if shade is None else volume(shade))


def scattered(size, seed=0):
    """Lone cells, clumps and wide gaps, so that rays take leaps of every length."""
    random = np.random.default_rng(seed)
    cells = (random.random(size[::-1]) < 0.0008).astype(np.uint8)
    for _ in range(7):
        clump = cells[tuple(slice(at := random.integers(side), at + 9) for side in cells.shape)]
        clump[random.random(clump.shape) < 0.4] = 2
    cells[0, 0, 0] = cells[-1, -1, -1] = 1
    return cells


def yard():
    """Cells and shade: a pond, a pane of glass, a lamp, a bush and a smoking fire, before a wall."""
    cells, shade = np.zeros((2, 40, 40, 64), np.uint8)
    cells[:, :5] = cells[:2, :20] = STONE
    cells[16:36, 1:4, 4:28], cells[16:36, 4, 4:28], shade[16:36, 4, 4:28] = WATER, SURFACE, 120
    cells[30:32, 5:15, 32:42], cells[7:9, 12:14, 28:30] = GLASS, LAMP
    z, y, x = np.ogrid[:40, :40, :64]
    draw, away = np.random.default_rng(0).random(cells.shape), np.hypot(z - 16, x - 48)
    cells[((z - 9) ** 2 + (y - 10) ** 2 + (x - 13) ** 2 < 45) & (draw < 0.6)] = LEAF
    cells[(y > 12) & (draw < 0.5 - away / 14)] = SMOKE
    cells[(y > 4) & (draw < 1.4 - away / 5 - y / 16)] = FLAME
    return cells, np.where(np.isin(cells, (FLAME, SMOKE)), 6 * y, shade)


def floating_slab():
    cells = np.zeros((40, 30, 40), np.uint8)
    cells[15:25, 20:22, 15:25] = 1
    return cells


def pixel_rays(camera, size):
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    across, down = ((2 * p - side) / size[1] * camera.slope for p, side in ((x, size[0]), (y, size[1])))
    rays = camera.forward + across[..., None] * camera.right - down[..., None] * camera.up
    return rays / np.linalg.norm(rays, axis=-1, keepdims=True)


def traverse(cells, origin, directions):
    """Amanatides and Woo's walk, a cell at a time from the eye, in doubles: distances, cells and normals."""
    rays, size = directions.reshape(-1, 3), np.array(cells.shape[::-1])
    step = np.where(rays < 0, -1, 1)
    stride = 1 / np.maximum(abs(rays), 1e-30)
    cell = np.tile(np.floor(origin).astype(int), (len(rays), 1))
    crossing = abs(cell + (step > 0) - origin) * stride
    distance, normal = np.zeros(len(rays)), np.zeros_like(cell)
    live = np.arange(len(rays))
    while len(live):
        at = cell[live]
        hit = ((at >= 0) & (at < size)).all(axis=1)
        hit[hit] = cells[tuple(at[hit].T[::-1])] != 0
        gone = np.where(step[live] > 0, at >= size, at < 0).any(axis=1) | (distance[live] > 1e4)
        distance[live[gone]] = np.inf
        live = live[~hit & ~gone]
        axis = crossing[live].argmin(axis=1)
        distance[live] = crossing[live, axis]
        crossing[live, axis] += stride[live, axis]
        cell[live, axis] += step[live, axis]
        normal[live] = 0
        normal[live, axis] = -step[live, axis]
    return distance.reshape(directions.shape[:-1]), *(a.reshape(directions.shape) for a in (cell, normal))
