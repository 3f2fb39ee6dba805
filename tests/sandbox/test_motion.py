"""Momentum: falling, splashing, jets, waves and heaps."""

import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.sandbox.scenes import (
    AIR,
    OIL,
    SAND,
    STONE,
    WATER,
    after,
    empty,
    mean_place,
    rested,
    water_heights,
    world_of,
)
from voxca.automata.sandbox.cell import FULL

depths = pytest.mark.parametrize("depth", [1, 3])
LIQUID = '[materials.syrup]\nphase = "liquid"\ncolour = "#aa7700"\n'


def ball(types, kind, centre, radius):
    z, y, x = np.indices(types.shape)
    types[(x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2 <= radius**2] = kind
    return types


def water(world):
    return world.fields()["water"] / FULL


@pytest.mark.parametrize("kind", [SAND, WATER])
def test_a_fall_of_300_cells_takes_under_120_steps_and_speeds_up(kind):
    types = empty(3, 301)
    types[:, 300] = kind
    world, heights = world_of(types), []
    for _ in range(11):
        world.step(10)
        heights.append(mean_place(world, kind)[1])
    assert heights[0] - heights[1] < heights[2] - heights[3] < heights[4] - heights[5] and heights[-1] < 3


@pytest.mark.parametrize("depth", [1, 21])
@pytest.mark.parametrize("kind", [SAND, WATER])
def test_a_dropped_ball_stays_a_ball_until_it_lands_and_then_splashes(depth, kind):
    world = after(48, ball(empty(91, 110, depth), kind, (45, 99, depth // 2), 9))
    found = world.types() == kind
    centre = mean_place(world, kind)
    assert centre[1] < 30 and found[ball(empty(91, 110, depth), 1, centre, 9) > 0].mean() > 0.9
    world.step(25)
    _, y, x = np.nonzero(world.types() == kind)
    assert np.ptp(x) > (60 if kind == WATER else 30)
    assert kind == SAND or ((world.fields()["velocity_y"] > 0).any() and y.max() > 12)


def test_a_pour_is_an_unbroken_stream():
    types = empty(121, 130)
    types[:, 100:], types[:, 102:, 2:-2], types[:, 100:102, 58:63] = STONE, WATER, AIR
    stream = water(after(120, types))[0, 40:100]
    assert stream.any(axis=1).all() and stream[:, 50:71].sum() > 0.9 * stream.sum()


@depths
def test_a_jet_arcs_at_least_a_third_as_far_as_torricellis(depth):
    types = empty(170, 100, depth)
    types[:, :97, :60], types[:, :, 60:63], types[:, 50:54, 60:63] = WATER, STONE, AIR
    falling = water(after(90, types))[:, 8:14, 63:].sum(axis=(0, 1))
    reach = np.average(np.arange(len(falling)), weights=falling)
    assert reach > 2 * np.sqrt(45 * 41) / 3


@depths
def test_a_fountain_rises_a_third_of_its_head(depth):
    types = empty(160, 80, depth)
    types[:, :14, :116], types[:, :, 70:73] = STONE, STONE
    types[:, 3:74, :70] = types[:, 3:10, :112] = types[:, 3:14, 109:112] = WATER
    world, tops = world_of(types), []
    for _ in range(5):
        world.step(12)
        tops.append(np.flatnonzero(water(world)[:, 13:, 100:121].sum(axis=(0, 2)) > depth / 2).max())
    assert np.mean(tops[2:]) > 60 / 3


@depths
def test_a_broken_dam_runs_up_the_far_wall(depth):
    types = empty(160, 80, depth)
    types[:, :48, :40] = WATER
    world, runs = world_of(types), []
    for _ in range(12):
        world.step(12)
        runs.append(water(world)[..., -3:].sum() / (3 * depth))
    assert max(runs) > 2 * 12  # twice the level at which it comes to rest


def u_tube(kind, depth=1):
    types = empty(46, 70, depth)
    types[:, :60, :8] = types[:, :6] = kind
    types[:, 6:, 8:-8] = STONE
    return types


@depths
def test_any_liquid_rises_in_a_u_tube_and_comes_to_rest_by_its_viscosity(depth):
    def steps_to_level(viscosity):
        world = world_of(u_tube(13, depth), text=f"{LIQUID}viscosity = {viscosity}")
        while abs((heights := (world.types() == 13).sum(axis=1))[:, :8].mean() - heights[:, -8:].mean()) > 4:
            world.step(8)
        taken = world.generation
        heights = (rested(world, 6000).types() == 13).sum(axis=1)
        assert abs(heights[:, :8] - 33).max() <= 1 and abs(heights[:, -8:] - 33).max() <= 1
        return taken

    assert steps_to_level(0) < steps_to_level(0.4) < steps_to_level(0.6)


def test_oil_stands_higher_than_water_by_its_density():
    types = u_tube(AIR)
    types[:, :20][types[:, :20] == AIR], types[:, 20:40, :8], types[:, 20:60, -8:] = WATER, WATER, OIL
    fields = rested(world_of(types), 4000).fields()
    left, right = (fields["water"][0, :, x].sum() / FULL for x in (3, -3))
    assert left - right == pytest.approx(40 * 0.85, abs=0.5)


@pytest.mark.parametrize(("width", "height", "deep"), [(160, 90, 14), (320, 180, 22)])
def test_no_void_opens_deep_in_the_u_tube(width, height, deep):
    world = voxca.load("u-tube", (width, height), backend="cpu")
    pipe = (world.types()[0] == WATER) & (np.arange(height) < deep)[:, None]
    for _ in range(80):
        world.step(5)
        view = world.simulation.view(True).types.read()[0]
        assert (view[pipe] == WATER).all(), world.generation


def test_a_heap_is_round_and_soon_at_rest():
    types = empty(64, 40, 64)
    types[26:38, :, 26:38] = SAND
    z, _, x = np.nonzero(rested(world_of(types), 256).types() == SAND)
    x, z = x - x.mean(), z - z.mean()
    assert abs(np.corrcoef(x, z)[0, 1]) < 0.05 and abs(x.std() / z.std() - 1) < 0.05
    assert abs(np.mean((x + 1j * z) ** 4)) < 0.1 * np.mean(
        (x**2 + z**2) ** 2
    )  # nor is it a square or a diamond


def test_a_cliff_of_sand_has_fallen_within_400_steps():
    types = empty(160, 70)
    types[:, :64, :64] = SAND
    world = rested(world_of(types), 400)
    assert abs(np.diff((world.types() == SAND).sum(axis=1))).max() == 1


def test_a_splash_makes_waves_that_die_down():
    types = ball(empty(200, 70), WATER, (100, 58, 0), 9)
    types[:, :16] = WATER
    world = after(75, types)
    assert np.ptp(ndimage.uniform_filter1d(water(world)[0].sum(axis=0), 9)) > 2
    assert np.ptp(water_heights(rested(world, 1500))) <= 1


def test_a_rough_deep_lake_calms_down():
    types = empty(72, 640)
    types[:, :400], types[:, 400:630, np.arange(72) // 6 % 2 == 1] = WATER, WATER
    assert np.ptp(water_heights(rested(world_of(types), 800))) <= 1


def test_a_lake_levels_a_slope_that_is_only_just_too_steep():
    world, x, y = world_of(empty(640, 106)), np.arange(640), np.arange(106)[None, :, None]
    world.set_fields({"water": (np.clip(100 + x / 200 - y, 0, 1) * FULL).astype(np.uint16)})
    assert np.ptp(water(rested(world, 500)).sum(axis=1)) < 1
