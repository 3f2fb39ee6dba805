import numpy as np
import pytest

from tests.sandbox.scenes import (
    AIR,
    OIL,
    SAND,
    STONE,
    WATER,
    after,
    empty,
    mean_place,
    random_types,
    rested,
    water_heights,
    world_of,
)
from voxca.automata.sandbox.cell import FULL

depths = pytest.mark.parametrize("depth", [1, 3])


@pytest.mark.parametrize("size", [(83, 71, 1), (19, 23, 13)])
@pytest.mark.parametrize("seed", [0, 1])
def test_matter_is_conserved_with_erosion_and_through_rotation(size, seed):
    types = random_types(size, {AIR: 8, STONE: 1, SAND: 3, WATER: 4, OIL: 3}, seed)
    world = world_of(types, text="erosion = 0.5", seed=seed)
    for action in ("rotate left", "rotate left", "rotate right", "rotate left", "rotate left"):
        world.step(200)
        world.act(action)
        totals = world.totals()
        for kind in (STONE, SAND, WATER, OIL):
            assert totals[world.type_names[kind]] == np.count_nonzero(types == kind)


@depths
@pytest.mark.parametrize("mirrored", [False, True])
def test_nothing_leaks_through_a_diagonal_wall(depth, mirrored):
    types = random_types((41, 41, depth), {AIR: 3, SAND: 1, WATER: 2, OIL: 1})
    _, y, x = np.indices(types.shape)
    x = 40 - x if mirrored else x
    types[y < x], types[y == x] = AIR, STONE
    fields = after(500, types, text="erosion = 1").fields()
    assert not any(fields[name][y < x].any() for name in ("material", "water", "oil"))


def test_nothing_leaks_through_a_wall_that_is_diagonal_in_depth():
    types = random_types((15, 15, 15), {AIR: 3, SAND: 1, WATER: 2, OIL: 1})
    z, y, x = np.indices(types.shape)
    types[x + y + z < 20], types[x + y + z == 20] = AIR, STONE
    fields = after(300, types, text="erosion = 1").fields()
    assert not any(fields[name][x + y + z < 20].any() for name in ("material", "water", "oil"))


@depths
@pytest.mark.parametrize(("gap", "bore"), [(9, 8), (41, 4)])
def test_a_u_tube_levels(depth, gap, bore):
    types = empty(16 + gap, 91, depth)
    types[:, :60, :8] = types[:, :10] = WATER
    types[:, bore:, 8:-8] = STONE
    heights = water_heights(after(400, types))
    assert abs(heights[:, :8].mean() - heights[:, -8:].mean()) <= 1
    assert abs(heights[:, :8].mean() - 35) <= 1


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 1, 0)], ids=["along x", "along z"])
@depths
def test_a_dam_levels(depth, axes):
    types = empty(128, 41, depth)
    types[:, :32, :32] = WATER
    assert np.ptp(water_heights(rested(world_of(types.transpose(axes)), 1500))) <= 1


@depths
def test_water_drains_off_a_ledge(depth):
    types = empty(61, 51, depth)
    types[:, 25, :31], types[:, 26:41, :21] = STONE, WATER
    left = rested(world_of(types), 4000).fields()["water"][:, 26:]
    assert left.max() <= FULL // 6 and not left[:, 1:].any()  # the ledge stays damp


@pytest.mark.parametrize(("depth", "deep"), [(3, 64), (1, 1000)])
def test_a_deep_column_keeps_its_height(depth, deep):
    types = empty(3, deep + 5, depth)
    types[:, :deep] = WATER
    assert (water_heights(rested(world_of(types), 100)) == deep).all()


def test_deep_water_is_not_compressed_and_is_drawn_darker():
    types = empty(5, 211)
    types[:, :200] = WATER
    world = after(800, types)
    water, shade = world.fields()["water"][0, :, 2], world.simulation.view(True).shade.read()[0, :, 2]
    assert (water[:200] == FULL).all()
    assert shade[0] > shade[100] > shade[190]


@depths
def test_oil_and_water_separate_gradually(depth):
    types = empty(63, 71, depth)
    types[:, :64] = random_types((63, 64, depth), {WATER: 1, OIL: 1})
    world = world_of(types)
    heights = []
    for _ in range(300):
        heights.append(mean_place(world, OIL)[1])
        world.step()
    assert heights[10] < heights[20] < heights[30] < heights[-1]
    assert np.diff(heights).max() < 1
    water, oil = (world.fields()[name].sum(axis=(0, 2), dtype=int) for name in ("water", "oil"))
    liquid = water + oil
    ideal = np.clip(water.sum() - (np.cumsum(liquid) - liquid), 0, liquid)
    assert np.minimum(water, ideal).sum() >= 0.99 * water.sum()


@pytest.mark.parametrize("seed", range(4))
def test_liquids_come_to_rest_in_porous_rock(seed):
    types = random_types((41, 35, 1), {AIR: 6, SAND: 2, WATER: 5, OIL: 2 * (seed % 2), STONE: 1.5}, seed)
    totals = rested(world_of(types), 6000).totals()
    assert (totals["water"], totals["oil"]) == ((types == WATER).sum(), (types == OIL).sum())


def test_liquids_stagnate_in_deep_porous_rock():
    types = random_types((96, 80, 1), {AIR: 3, STONE: 1, WATER: 3, OIL: 3})
    assert rested(world_of(types, seed=0), 4000).fields()["stagnation"].any()


def test_oil_spreads_more_slowly_than_water():
    def spread(kind):
        types = empty(201, 31)
        types[:, :24, :24] = kind
        return mean_place(after(30, types), kind)[0]

    assert 15 < spread(OIL) < spread(WATER)


def test_water_splits_round_an_obstacle():
    types = empty(61, 81)
    types[:, 55:75, 25:36] = WATER
    types[:, 40, 22:39] = types[:, :40, 30] = STONE
    water = after(400, types).fields()["water"][:, :40]
    assert 0.4 < water[..., :30].sum() / water.sum() < 0.6


def test_a_film_is_air_but_is_drawn():
    types = empty(9, 3)
    types[0, 0, 4] = WATER
    world = after(100, types)
    assert not world.types().any() and world.totals()["water"] == 1
    assert world.simulation.view(True).types.read()[0, 0].all()


@pytest.mark.parametrize(("erosion", "carried"), [(0, False), (0.12, True)])
def test_flowing_water_carries_sand_along(erosion, carried):
    types = empty(151, 51)
    types[:, :5], types[:, 5:45, :30] = SAND, WATER
    worlds = (after(300, types, text=f"erosion = {erosion}", seed=seed) for seed in range(12))
    shift = np.mean([mean_place(world, SAND)[0] - 75 for world in worlds])
    assert shift > 0.05 if carried else shift == 0


@pytest.mark.parametrize("kind", [SAND, WATER, OIL])
@pytest.mark.parametrize("axis", [0, 2])
def test_nothing_drifts_to_one_side(kind, axis):
    types = empty(101, 61)
    types[:, 20:60, 46:55] = kind
    types = types if axis == 0 else types.transpose(2, 1, 0)
    shifts = [mean_place(after(60, types, seed=seed), kind)[axis] - 50 for seed in range(0, 32, 2)]
    assert abs(np.mean(shifts)) < 3.5 * np.std(shifts) / np.sqrt(16) + 0.05
