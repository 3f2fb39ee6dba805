"""Grass, litter, puddles and snow."""

import numpy as np
import pytest

import voxca
from tests.landscape.grounds import cells, world_of

SIZE = 32, 16, 32


def fill(world, tool, low, high):
    world.paint(tool, low, high, shape="box")


@pytest.mark.parametrize("bare", ["burnt grass", "mud"])
def test_grass_grows_back_as_it_was(bare):
    world = world_of(SIZE, ageing=True)
    lawn = world.fields()["tone"]
    fill(world, bare, (8, 3, 8), (23, 3, 23))
    world.step(256)
    assert world.totals()[bare] > 200
    world.step(24_000)
    assert np.array_equal(world.fields()["tone"], lawn)


def test_ash_rots_away_unless_nothing_ages():
    for ageing, left in ((True, 0), (False, 128)):
        world = world_of(SIZE, ageing=ageing)
        fill(world, "ash", (8, 4, 8), (15, 5, 15))
        world.step(8000)
        assert np.count_nonzero(world.types()[:, 4:]) == left


def test_poured_soil_settles_and_grows_grass():
    world = world_of(SIZE)
    fill(world, "soil", (14, 6, 14), (18, 12, 18))
    world.step(6000)
    types = world.types()
    assert np.count_nonzero(types[:, 4:]) == 175
    assert not (world.fields()["motion"] & 128).any()
    tops = np.take_along_axis(types, np.count_nonzero(types, axis=1)[:, None] - 1, 1)
    assert (tops == world.type_names.index("grass")).all()


def test_a_puddle_soaks_away():
    world = world_of(SIZE)
    fill(world, "water", (14, 4, 14), (17, 6, 17))
    world.step(1024)
    assert world.totals()["water"] == 0


def test_a_pond_keeps_its_water_and_drowns_its_grass():
    world = world_of(SIZE)
    fill(world, "stone", (8, 4, 8), (23, 8, 23))
    fill(world, "water", (9, 4, 9), (22, 8, 22))
    world.step(4096)
    assert world.totals()["water"] == 14 * 14 * 5
    assert cells(world, "mud")[9:23, 3, 9:23].all()


def test_a_pond_that_is_poured_into_a_shallow_hollow_comes_to_rest():
    world = world_of(SIZE, {"ground": 8})
    for depth, inset in ((1, 3), (2, 7), (3, 11)):
        fill(world, "erase", (inset, 8 - depth, inset), (31 - inset, 8, 31 - inset))
    fill(world, "water", (7, 6, 7), (24, 6, 24))
    fill(world, "water", (11, 5, 11), (20, 7, 20))
    world.step(4096)
    assert world.totals()["water"] > 0.9 * (18 * 18 + 10 * 10)
    assert world.simulation.matter.status() == "at rest"


def test_snow_lies_in_winter_and_is_gone_by_summer():
    world = world_of((32, 48, 32), {"relief": 36, "hill_width": 30}, seasons=True)
    before = world.types()
    for start, first, last in ((3264, 0, 32 * 32), (4064, 32 * 32, 0)):
        world.step(start - world.generation)
        counts = [world.totals()["snow cover"]]
        for _ in range(12):
            world.step(32)
            counts.append(world.totals()["snow cover"])
        assert (counts[0], counts[-1]) == (first, last)
        assert counts == sorted(counts, reverse=first > last)
        assert len(set(counts)) > 3
    assert np.array_equal(world.types(), before)


def test_passing_over_idle_land_changes_nothing():
    """A world that has just been opened visits every patch."""
    world = world_of((48, 16, 40), seasons=True, ageing=True, year=1024)
    fill(world, "burnt grass", (4, 3, 4), (20, 3, 20))
    fill(world, "ash", (30, 4, 30), (34, 4, 34))
    fill(world, "water", (40, 4, 4), (41, 4, 5))
    reopened = voxca.World(world.snapshot(), backend="cpu")
    for _ in range(12):
        world.step(100)
        reopened.step(100)
        reopened = voxca.World(reopened.snapshot(), backend="cpu")
        assert np.array_equal(world.types(), reopened.types())
