"""Small worlds, and checks that several formats share."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

import voxca
from voxca.automata.model.rule import ModelRule

COLOURS = ("#ff0000", "#00ff00", "#0000ff")


def model(types, backend="cpu"):
    world = voxca.World(ModelRule.parse({"colours": COLOURS}), types.shape[::-1], backend=backend)
    world.set_types(types)
    return world


def scatter(size, seed=0, share=0.3):
    random = np.random.default_rng(seed)
    return (random.integers(1, 4, size[::-1]) * (random.random(size[::-1]) < share)).astype(np.uint8)


def opened(name, data, **options):
    Path(name).write_bytes(data)
    return voxca.load(name, backend="cpu", **options)


def refusal(name, data):
    """The message, having checked that it is one line, names the file, and took little memory."""
    Path(name).write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(voxca.VoxcaError) as caught:
            voxca.load(name, backend="cpu")
        assert tracemalloc.get_traced_memory()[1] < 64e6
    finally:
        tracemalloc.stop()
    message = str(caught.value)
    assert message.startswith(f"{name}: ")
    assert "\n" not in message
    return message


@st.composite
def damage(draw, data):
    """`data` with a few runs of bytes replaced, dropped or added."""
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data) - 1))
        new = draw(st.binary(max_size=4))
        data[at : at + draw(st.sampled_from([len(new), len(new), 0, 1]))] = new
    return bytes(data)


def listing():
    return sorted(path.name for path in Path().iterdir())
