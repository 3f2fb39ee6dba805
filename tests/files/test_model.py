import numpy as np
import pytest

import voxca
from tests.files.worlds import model, scatter
from voxca.core.tools import Stroke


def test_a_model_stands_still_and_moves_between_back_ends(backend):
    types = scatter((19, 7, 33))
    world = model(types, backend)
    world.step(5)
    world.set_backend("cpu")
    assert np.array_equal(world.types(), types)
    assert world.totals()["colour 2"] == np.count_nonzero(types == 2)


@pytest.mark.parametrize("size", [(37, 21, 19), (37, 21, 1)])
def test_tools_change_their_cells_and_mark_only_those_bricks(backend, size):
    types = scatter(size)
    world = model(types, backend)
    volume = world.simulation.view(False).types
    seen = volume.version
    for tool, kind, start, end in [
        ("colour 3", 3, (-2, 3, 0), (9, 5, 4)),
        ("erase", 0, (5, 5, 0), (5, 5, 0)),
    ]:
        world.paint(tool, start, end, radius=2)
        box, mask = Stroke(tool, start, end, 2).cells(size)
        types[box.slices][mask] = kind
    world.paint("erase", (99, 99, 99))
    assert np.array_equal(world.types(), types)
    assert np.flatnonzero(volume.changed_since(seen)).tolist() == [0]


def test_a_stamp_stands_on_the_middle_of_the_floor(backend):
    shape = np.zeros((9, 9, 9), np.uint8)
    shape[2:5, 3, 1:4] = 1
    shape[2, 4, 1] = 2
    model(shape).save("shape.vox")
    world = model(np.zeros((11, 5, 21), np.uint8), backend)
    world.stamp("shape.vox", "colour 3")
    expected = np.zeros((11, 5, 21), np.uint8)
    expected[4:7, 0, 9:12] = expected[4, 1, 9] = 3
    assert np.array_equal(world.types(), expected)


def test_a_stamp_is_clipped_and_one_that_misses_is_refused():
    cube, world = model(np.ones((3, 3, 3), np.uint8)), model(np.zeros((4, 4, 4), np.uint8))
    with pytest.warns(voxca.VoxcaWarning, match="part of it is outside"):
        world.stamp(cube, "colour 1", at=(0, 3, 0))
    assert np.argwhere(world.types()).tolist() == [[0, 3, 0], [0, 3, 1], [1, 3, 0], [1, 3, 1]]
    with pytest.raises(voxca.VoxcaError, match="misses"):
        world.stamp(cube, "colour 1", at=(40, 0, -40))
    with pytest.raises(voxca.VoxcaError, match="did you mean 'colour 1'"):
        world.stamp(cube, "color 1")


@pytest.mark.parametrize(
    ("preset", "size", "kind"),
    [
        ("oak", (32, 32, 32), "bark"),
        ("life", (32, 32, 1), "alive"),
        ("sandbox", (32, 32, 1), "stone"),
        ("creeper", (32, 32), "ground"),
    ],
)
def test_a_stamp_leaves_the_rest_of_a_running_world_as_it_was(preset, size, kind):
    world = voxca.load(preset, size, backend="gl")
    world.step(12)
    before, extras = world.fields(), world.simulation.extras()
    world.stamp(model(np.ones((3, 9, 3), np.uint8)), kind, at=(5, 0, 0))
    assert (world.types()[:2, :9, 4:7] == world.type_names.index(kind)).all()
    for name, after in world.fields().items():
        after[:2, :9, 4:7] = before[name][:2, :9, 4:7]
        assert np.array_equal(after, before[name]), name
    assert (world.generation, world.simulation.extras()) == (12, extras)


@pytest.mark.parametrize(("preset", "kind"), [("creeper", "creeper"), ("river", "bank"), ("ball", "air")])
def test_by_default_a_stamp_shows_in_any_family(preset, kind):
    world = voxca.load(preset, 32, backend="gl")
    before = world.types()
    world.stamp(model(np.ones((3, 9, 3), np.uint8)), kind)
    assert (world.types() != before)[15:18, :, 15:18].any(axis=1).all()
