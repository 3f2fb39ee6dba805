import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.sandbox.scenes import (
    AIR,
    NAMES,
    STONE,
    WATER,
    WOOD,
    after,
    assert_same,
    empty,
    everything,
    random_types,
    world_of,
)
from voxca.compute.gl import GlBuffer, GlVolume


def test_each_material_has_a_tool():
    world = world_of(empty(27, 1))
    assert [tool.name for tool in world.simulation.tools] == [*NAMES[1:], "erase"]
    for x, name in enumerate(NAMES[1:], 1):
        world.paint(name, (x, 0, 0))
    assert world.types().ravel().tolist() == list(range(27))


def test_strokes_boxes_and_clear(backend):
    world = world_of(empty(141, 77), backend)
    world.paint("stone", (-20, 3, 0), (170, 70, 0))
    assert ndimage.label(world.types()[0] == AIR)[1] == 2
    world.paint("water", (-500, -500, 0), radius=3)
    world.act("clear")
    world.paint("wood", (70, 9, 0), (3, 66, 0), shape="box")
    world.paint("erase", (5, 10, 0))
    expected = empty(141, 77)
    expected[0, 9:67, 3:71], expected[0, 10, 5] = WOOD, AIR
    assert np.array_equal(world.types(), expected)


@pytest.mark.parametrize(("size", "stone"), [((61, 45, 1), 0.33), ((13, 11, 9), 0.6)])
def test_fill_matches_scipy(backend, size, stone):
    types = random_types(size, {AIR: 1 - stone, STONE: stone})
    regions, _ = ndimage.label(types == AIR)
    largest = regions == np.bincount(regions.ravel())[1:].argmax() + 1
    world = world_of(types, backend)
    world.paint("water", tuple(np.argwhere(largest)[9][::-1]), shape="fill")
    world.paint("sand", (-1, 0, 0), shape="fill")
    assert np.array_equal(world.types(), np.where(largest, WATER, types))


def test_rotation_turns_the_right_way_and_loses_nothing(backend):
    types = empty(7, 3)
    types[0, 0, 6] = STONE
    world = world_of(types, backend)
    world.act("rotate left")
    assert world.size == (3, 7, 1) and world.types()[0, 6, 2] == STONE  # bottom right goes to top right
    world = after(20, everything((23, 14, 3)), backend=backend)
    before = world.fields()
    world.act("rotate right")
    world.act("rotate left")
    motion = {"pressure", "stagnation", "motion", "velocity_x", "velocity_y", "velocity_z"}
    for name in before.keys() - motion:
        assert np.array_equal(world.fields()[name], before[name])


@pytest.mark.parametrize("size", [(201, 151, 1), (41, 57, 33)])
def test_caves_are_smooth_and_new_each_time(size):
    world = world_of(empty(*size))
    world.act("caves")
    stone = world.types() == STONE
    assert 0.3 < stone.mean() < 0.7 and (stone[..., 1:] == stone[..., :-1]).mean() > 0.85
    world.act("caves")
    assert not np.array_equal(world.types() == STONE, stone)


@pytest.mark.parametrize("change", ["brush", "fill", "clear", "caves", "rotate left", "back end"])
def test_a_checkpoint_undoes_any_change(backend, change):
    world = after(15, everything((33, 21, 1)), backend=backend)
    before, checkpoint = world.fields(), world.simulation.checkpoint()
    if change in ("brush", "fill"):
        world.paint("acid", (9, 9, 0), radius=5, shape=change)
    elif change == "back end":
        world.set_backend("opencl" if backend == "gl" else "gl")
    else:
        world.act(change)
    world.step(3)
    world.restore(checkpoint)
    assert checkpoint.nbytes > 0 and world.generation == 15
    checkpoint.release()
    assert_same(world.fields(), before)


def test_on_gl_painting_drawing_and_undo_leave_the_world_on_the_device(monkeypatch):
    world = world_of(everything((131, 71, 1)), "gl")
    sizes, read_into = [], GlBuffer.read_into
    monkeypatch.setattr(
        GlBuffer, "read_into", lambda self, to, at: sizes.append(to.nbytes) or read_into(self, to, at)
    )
    monkeypatch.delattr(GlVolume, "read")
    checkpoint = world.simulation.checkpoint()
    for shape in ("brush", "line", "box"):
        world.paint("sand", (5, 5, 0), (90, 60, 0), 4, shape)
    world.act("clear")
    world.restore(checkpoint)
    world.step(40)
    assert world.render((131, 71), "slice").std() > 10
    assert 0 < max(sizes) < 512


def test_a_brush_can_fill_only_what_is_empty(backend):
    types = empty(21, 21, 3)
    types[:, :, 10], types[1, 10, 8] = STONE, NAMES.index("smoke")
    world = world_of(types, backend)
    world.paint("water", (10, 10, 1), radius=4, replace=False)
    assert np.array_equal(world.types() == STONE, types == STONE) and world.types()[1, 10, 8] == WATER
    world.paint("water", (10, 10, 1), radius=4)
    assert world.types()[1, 10, 10] == WATER


def colours(world):
    drawn = world.simulation.drawn()
    return np.array([look.colour for look in drawn.palette])[drawn.cells.unpack()][world.types() > 0]


def test_a_tree_becomes_its_declared_materials_in_its_own_colours_and_burns(tmp_path):
    tree = voxca.load("autumn", backend="cpu")
    tree.grow()
    world = tree.to_sandbox()
    assert np.array_equal(np.array(world.type_names)[world.types()], np.array(tree.materials)[tree.types()])
    leaves = world.totals()["leaf"]
    assert leaves > 1000 and world.rule.collapse
    world.save(tmp_path / "tree.voxca")
    assert np.array_equal(colours(voxca.load(tmp_path / "tree.voxca", backend="cpu")), colours(tree))
    world.paint("fire", tuple(np.argwhere(world.types() == NAMES.index("leaf"))[0, ::-1]), radius=4)
    world.step(40)
    assert world.totals()["leaf"] < leaves - 200
