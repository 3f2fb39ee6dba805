"""Solids made from arrays, and their files read back by libraries that share no code with the writers."""

import json
import struct
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import trimesh

from voxca.core.bricks import Bricks
from voxca.core.drawn import Drawn
from voxca.core.look import Look
from voxca.recording import write

BARK, PALE_LEAF, LEAF, GLASS, STONE, WATER, LAMP = range(1, 8)
TYPES = {
    "air": ("air", None),
    "bark": ("wood", "birch_log"),
    "leaf": ("leaf", None),
    "glass": ("glass", None),
    "stone": ("stone", None),
    "water": ("water", None),
    "lamp": ("stone", None),
}
LOOKS = [
    ("air", Look("#000000")),
    ("bark", Look("#804020", texture="plain")),
    ("leaf", Look("#90e060", texture="plain")),
    ("leaf", Look("#20c040", texture="plain", glow=0.5)),
    ("glass", Look("#c0e0ff", texture="plain", transparency=0.75)),
    ("stone", Look("#808080", texture="plain")),
    ("water", Look("#2040c0", texture="plain", transparency=0.5)),
    ("lamp", Look("#f0b010", texture="plain", emission=4)),
]


def save(cells, name, **options):
    """Saves an array, or `Bricks`, of indices into LOOKS."""
    bricks = cells if isinstance(cells, Bricks) else Bricks.pack(cells)
    names, palette = zip(*LOOKS, strict=True)
    materials, blocks = zip(*TYPES.values(), strict=True)
    drawn = Drawn(bricks, palette, tuple(map(list(TYPES).index, names)))
    simulation = SimpleNamespace(
        drawn=lambda: drawn, type_names=tuple(TYPES), materials=materials, blocks=blocks
    )
    write(name, SimpleNamespace(simulation=simulation, generation=0), **options)
    return name


def tree():
    """A trunk that crosses a chunk's border, under a crown that is off centre."""
    cells = np.zeros((9, 80, 12), np.uint8)
    cells[3:5, :70, 2:4] = BARK
    cells[1:8, 70:75, 1:11] = PALE_LEAF
    return cells


def parts(name):
    """By the name of their material."""
    return {
        part.visual.material.name: part for part in trimesh.load_scene(name, process=False).geometry.values()
    }


def one_mesh(name):
    whole = trimesh.util.concatenate(
        trimesh.Trimesh(part.vertices, part.faces) for part in trimesh.load_scene(name).geometry.values()
    )
    return trimesh.Trimesh(whole.vertices, whole.faces)


def gltf(name):
    """The JSON of a .glb, and a function that gives an accessor's rows."""
    data = Path(name).read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])

    def rows(number):
        accessor = document["accessors"][number]
        view = document["bufferViews"][accessor["bufferView"]]
        dtype = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        raw = data[28 + length + view["byteOffset"] :][: view["byteLength"]]
        return np.frombuffer(raw, dtype).reshape(accessor["count"], -1)

    return document, rows
