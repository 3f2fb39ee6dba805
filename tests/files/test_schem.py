"""Schematics, read back by nbtlib."""

import re

import nbtlib
import numpy as np
from scipy import ndimage

import voxca
from tests.files.shapes import BARK, GLASS, LAMP, LEAF, PALE_LEAF, STONE, WATER, save
from voxca.core.bricks import Bricks
from voxca.formats.schem import _layers


def read(name):
    """The root tag, and each block's state, [z, y, x]."""
    root = nbtlib.load(name)
    assert (root.root_name, root["Version"], root["PaletteMax"]) == ("Schematic", 2, len(root["Palette"]))
    names = np.array(sorted(root["Palette"], key=root["Palette"].get))
    blocks = names[varints(np.array(root["BlockData"]).tobytes())]
    return root, blocks.reshape(root["Height"], root["Length"], root["Width"]).transpose(1, 0, 2)


def varints(data):
    words = re.findall(rb"[\x80-\xff]*[\x00-\x7f]", data)
    return [sum((byte & 127) << 7 * place for place, byte in enumerate(word)) for word in words]


def test_logs_follow_their_branch_and_the_foot_is_the_origin():
    cells = np.zeros((30, 25, 40), np.uint8)
    cells[4:7, 1:21, 20:23] = cells[5, 18, 5:20] = cells[7:25, 10, 21] = BARK
    root, blocks = read(save(cells, "a.schem"))
    assert np.array_equal(blocks != "minecraft:air", cells[4:25, 1:21, 5:23] > 0)
    assert [root["Metadata"][f"WEOffset{axis}"] for axis in "XYZ"] == [-16, 0, -1]
    assert set(blocks[:3, :9, 15:].ravel()) == {"minecraft:birch_log[axis=y]"}
    assert set(blocks[1, 17, :15]) == {"minecraft:birch_log[axis=x]"}
    assert set(blocks[3:, 9, 16]) == {"minecraft:birch_log[axis=z]"}


def test_a_leaf_knows_its_distance_from_a_log_and_only_a_far_one_is_persistent():
    cells = np.random.default_rng(1).choice(
        np.uint8([0, PALE_LEAF, LEAF, BARK]), (20, 35, 18), p=[0.3, 0.35, 0.347, 0.003]
    )
    _, blocks = read(save(cells, "a.schem"))
    leaves, near = np.isin(cells, (PALE_LEAF, LEAF)), cells == BARK
    for distance in range(1, 7):
        before, near = near, ndimage.binary_dilation(near, mask=leaves)
        assert set(blocks[near & ~before]) == {
            f"minecraft:oak_leaves[distance={distance},persistent=false,waterlogged=false]"
        }
    assert set(blocks[leaves & ~near]) == {
        "minecraft:oak_leaves[distance=7,persistent=true,waterlogged=false]"
    }


def test_ground_and_water_go_by_material_and_other_types_by_colour():
    _, blocks = read(save(np.uint8([[[STONE, WATER, GLASS, LAMP]]]), "a.schem"))
    assert blocks.ravel().tolist() == [
        f"minecraft:{name}" for name in ("stone", "water[level=0]", "glass", "yellow_concrete")
    ]


def test_a_sandbox_has_a_block_for_every_material():
    world = voxca.load("sandbox-3d", (32, 4, 4), backend="gl")
    count = len(world.type_names)
    world.set_types(np.broadcast_to(np.arange(1, 33) % count, (4, 4, 32)))
    world.save("a.schem")
    blocks = dict(zip(world.type_names[1:], read("a.schem")[1][0, 0], strict=False))
    assert (blocks["sand"], blocks["water"]) == ("minecraft:sand", "minecraft:water[level=0]")
    assert not [name for name, block in blocks.items() if block.endswith("_concrete")]


def test_more_than_127_states_take_two_bytes():
    states = np.arange(600, dtype=np.uint16).reshape(20, 2, 15)
    assert (
        varints(b"".join(_layers(Bricks.pack(states), 15, 2, 20)))
        == states.transpose(1, 0, 2).ravel().tolist()
    )
