"""What every species promises, for any seed."""

import numpy as np
import pytest

import voxca
from tests.growth import reference
from tests.species.standards import cells, grown, is_at_rest, measure

LEAST_HEIGHT_AND_ENDS = {
    "oak": (60, 20),
    "pine": (60, 20),
    "birch": (60, 20),
    "willow": (60, 20),
    "palm": (40, 6),
}
TREES = list(LEAST_HEIGHT_AND_ENDS)
SEEDS = [0, 1, 77, 2**32 - 1]


@pytest.mark.parametrize("name", TREES)
def test_a_species_meets_the_standard(name):
    height, ends = LEAST_HEIGHT_AND_ENDS[name]
    shapes = set()
    for seed in SEEDS:
        world = grown(name, seed)
        tree = measure(world)
        assert tree.height >= height
        assert tree.clearance > 0
        assert tree.foot >= 5
        assert tree.sections[0] > min(tree.sections[1:20])
        assert tree.ends >= ends
        assert tree.leaves >= 2000
        assert tree.pieces == 1
        assert tree.bare_flesh < 0.02
        shapes.add(world.types().tobytes())
    assert len(shapes) == len(SEEDS)


@pytest.mark.parametrize("name", [*TREES, "bush"])
def test_one_cell_grows_in_ten_to_twenty_seconds_and_comes_to_rest(name):
    world = grown(name, steps=0)
    assert np.any(list(world.fields().values()), axis=0).sum() == 1
    scene = world.rule.scene
    assert 10 <= scene.steps / scene.pace <= 20
    world.step(scene.steps)
    assert is_at_rest(world)
    framed = world.types()[world.rule.subject(world.size).slices]
    assert np.count_nonzero(framed) > 0.95 * np.count_nonzero(world.types())


def test_an_oak_is_broad_and_a_pine_is_a_cone():
    oak = measure(grown("oak"))
    assert oak.width > 0.8 * oak.height
    needles = cells(grown("pine"), "leaf")
    low, middle, high = (needles[:, y : y + 20].any(axis=1).sum() for y in (15, 40, 65))
    assert low > 1.5 * middle > 3 * high > 0


@pytest.mark.parametrize("name", [*TREES, "bush", "forest", "maze"])
@pytest.mark.filterwarnings("ignore:.*cuts this tree off")
def test_painted_cells_last(name):
    world = grown(name, steps=0, size=(9, 10, 11))
    types = np.random.default_rng(3).integers(len(world.type_names), size=(11, 10, 9))
    types[
        np.isin(types, [world.type_names.index(kind) for kind in ("flesh", "leaf", "bark")], invert=True)
    ] = 0
    world.set_types(types)
    world.step(300)
    assert np.array_equal(world.types(), types)


@pytest.mark.parametrize("name", TREES)
def test_a_cut_stays_cut(name):
    world = grown(name)
    whole = cells(world, "flesh", "bark").sum()
    x, _, z = (side // 2 for side in world.size)
    for y in (6, 40):
        world.paint("erase", (x - 30, y, z), (x + 30, y, z), radius=4)
    cut = world.types()
    assert cells(world, "flesh", "bark").sum() < whole
    world.step(300)
    assert np.array_equal(world.types(), cut)


@pytest.mark.parametrize("name", [*TREES, "bush", "autumn", "forest", "cypress", "maze"])
@pytest.mark.parametrize("size", [1, (7, 33, 2)])
def test_a_preset_grows_in_a_grid_that_is_too_small(name, size):
    world = voxca.load(name, size=size, backend="cpu")
    state = reference.state_of(world)
    assert state.any()
    for _ in range(4):
        state = reference.step(state, world.rule, world.seed)
    world.step(4)
    assert np.array_equal(reference.state_of(world), state)
