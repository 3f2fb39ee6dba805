"""Digests of the cells that presets give. A released preset keeps its digests for ever.

To pin a new preset before it is released: python -m tests.released.cells NAME...
"""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np

import voxca

PINNED = Path(__file__).with_name("cells.json")
SEEDS = (1, 7, 2**32 - 5)
MOST_STEPS = 400


def digests(preset, seed, backend="cpu", dispatch="auto"):
    """Of the types and every field: a third of the way through the scene, and at its end."""
    world = voxca.load(preset, seed=seed, backend=backend, dispatch=dispatch)
    steps, found = min(world.rule.scene.steps, MOST_STEPS), []
    for generation in (steps // 3, steps):
        world.step(generation - world.generation)
        digest = hashlib.sha256(np.ascontiguousarray(world.types()))
        for _, field in sorted(world.fields().items()):
            digest.update(np.ascontiguousarray(field))
        found.append(digest.hexdigest()[:16])
    world.close()
    return found


def pinned():
    return json.loads(PINNED.read_text())


if __name__ == "__main__":
    new = {name: [digests(name, seed) for seed in SEEDS] for name in sys.argv[1:] if name not in pinned()}
    rows = [f'"{name}": {json.dumps(row)}' for name, row in sorted((pinned() | new).items())]
    PINNED.write_text("{\n" + ",\n".join(rows) + "\n}\n")
