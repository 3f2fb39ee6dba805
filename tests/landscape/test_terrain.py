"""The opening land, and its water."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from tests.landscape.grounds import cells, drawn, heights, rule_of, world_of
from voxca import sources
from voxca.automata.landscape.terrain import hills, opening

VALLEY = sources.read_preset("valley")
FULL = rule_of(
    {"size": (96, 64, 96), "relief": 30, "rocks": 1, "water_level": 9, "stream": {}, "springs": [(0.2, 0.1)]}
)


def test_the_garden_is_a_lawn_at_eight_in_any_size():
    for size in ((256, 160, 256), (20, 20, 20)):
        column = drawn(sources.read_preset("garden"), size)[-1, :10, -1]
        assert column.tolist() == [*4 * ["stone"], *3 * ["soil"], "grass", "air", "air"]


@given(st.tuples(*3 * [st.integers(1, 70)]), st.integers(0, 2**32 - 1))
def test_any_size_and_seed_gives_solid_ground(size, seed):
    names = drawn(FULL, size, seed)
    ground = (names != "air") & (names != "water")
    assert ground[:, 0].all()
    assert (ground[:, :-1] >= ground[:, 1:]).all()
    assert ((names[:, :-1] != "air") >= (names[:, 1:] == "water")).all()


def test_soil_lies_over_rock_which_shows_where_it_is_steep():
    names = drawn(rule_of({"size": (96, 96, 96), "relief": 80, "hill_width": 60, "water_level": 24}))
    top = heights(names)
    tops, drop = np.take_along_axis(names, top[:, None] - 1, 1)[:, 0], top - ndimage.minimum_filter(top, 3)
    assert set(tops[drop >= 3]) == {"stone"}
    assert set(tops[(drop < 3) & (top > 24)]) == {"grass"}
    assert np.array_equal((names == "water").sum(axis=1), (24 - top).clip(0))
    assert set((names == "soil").sum(axis=1)[(drop < 2) & (top > 24)]) == {3}


def test_shapes_are_drawn_over_the_ground():
    wall = {"material": "stone", "points": [(0.25, 0), (0.75, 0.5)], "depth": (0.5, 0.55), "over": "air"}
    pit = {"material": "air", "points": [(0, 0.04), (0.1, 1)], "depth": (0, 0.1)}
    path = {"material": "gravel", "depth": (0.9, 1), "over": "grass"}
    names = drawn(rule_of({"shapes": [wall, pit, path]}))
    assert [heights(names)[at] for at in ((33, 32), (2, 2), (20, 20))] == [24, 2, 4]
    assert names[[33, 62], 3, 32].tolist() == ["grass", "gravel"]


def test_memory_follows_the_surface():
    assert opening.draw(VALLEY, (256, 4096, 256), 1).nbytes < 4 * 16 * 16 * 16**3


@pytest.mark.parametrize("size", [(256, 128, 256), (64, 32, 48), (1024, 96, 128)])
def test_a_stream_is_one_piece_within_banks_from_its_spring_to_the_edge(size):
    for seed in range(12):
        land = hills.shaped(VALLEY, size, seed)
        levels = np.where(land.levels > 0, land.levels, 0)
        assert ndimage.label(levels)[1] == 1
        assert levels[land.taps[1][2], land.taps[1][0] + 1] == levels.max()
        assert set(land.tops[levels[:, -1] > 0, -1]) == {VALLEY.type_names.index("drain")}
        near = ndimage.maximum_filter(levels, 5)
        bank = (near > 0) & (ndimage.maximum_filter(levels, 3) == 0)
        assert (land.heights[bank] >= near[bank] + 2).all()


def test_a_large_valley_has_several_streams():
    land = hills.shaped(VALLEY, (128, 128, 1400), 1)
    assert ndimage.label(land.levels)[1] == 2


def test_a_stream_runs_and_stays_in_its_bed():
    world = world_of((80, 32, 48), {"relief": 6, "stream": {"width": 8, "pond": 0, "fall": 12}})
    bed = ndimage.maximum_filter(cells(world, "water").any(axis=1), 5)
    full = world.totals()["water"]
    world.step(400)
    fields = world.fields()
    flow = (fields["velocity_x"] * (fields["water"] / 2048)).sum(axis=(0, 1))
    assert min(part.mean() for part in np.split(flow[20:], 3)) > 0.02
    assert not fields["water"].any(axis=1)[~bed].any()
    assert 0.85 < world.totals()["water"] / full < 1.15


def test_a_spring_runs_and_leaves_by_the_rim():
    world = world_of((16, 16, 16), {"springs": [(0.5, 0.5)]})
    world.step(400)
    running = world.totals()["water"]
    world.step(800)
    assert 10 < world.totals()["water"] < 1.5 * running
