import numpy as np
import pytest

from tests.sandbox.scenes import (
    ACID,
    AIR,
    FIRE,
    GREEK_FIRE,
    JET_FUEL,
    LEAF,
    OIL,
    SAND,
    SMOKE,
    STEAM,
    STONE,
    WATER,
    WOOD,
    after,
    empty,
    mean_place,
    world_of,
)

pytestmark = pytest.mark.parametrize("depth", [1, 3])


def layers(depth, *stack, width=21, height=41):
    """From the floor up: (type, thickness) pairs."""
    types = empty(width, height, depth)
    kinds = [kind for kind, thickness in stack for _ in range(thickness)]
    types[:, : len(kinds)] = np.array(kinds)[:, None]
    return types


def count(world, kind):
    return np.count_nonzero(world.types() == kind)


@pytest.mark.parametrize("kind", [STONE, WOOD, LEAF])
def test_solids_hang_in_the_air(depth, kind):
    types = layers(depth, (AIR, 9), (kind, 1))
    assert np.array_equal(after(50, types).types(), types)


@pytest.mark.parametrize("burner", [FIRE, JET_FUEL, GREEK_FIRE])
def test_stone_does_not_burn(depth, burner):
    types = layers(depth, (STONE, 3), (burner, 3), (STONE, 1))
    assert np.array_equal(after(200, types).types() == STONE, types == STONE)


@pytest.mark.parametrize("fluid", [AIR, WATER, OIL, SMOKE, STEAM])
def test_sand_falls_through_any_fluid(depth, fluid):
    assert mean_place(after(150, layers(depth, (fluid, 15), (SAND, 3))), SAND)[1] < 1.5


def test_sand_forms_an_even_cone(depth):
    types = empty(71, 91, depth)
    types[:, :80, 32:39] = SAND
    heights = (after(900, types).types() == SAND).sum(axis=1)
    assert abs(np.diff(heights)).max() == 1
    assert heights.max() >= 12 and abs(heights[0].argmax() - 35) <= 3


def test_sand_burns_slowly(depth):
    types = layers(depth, (SAND, 5), (FIRE, 30), (SAND, 5), width=61)
    assert 0.9 < count(after(300, types), SAND) / np.count_nonzero(types == SAND) < 1


@pytest.mark.parametrize("fuel", [OIL, WOOD, LEAF])
def test_fire_spreads_through_fuel(depth, fuel):
    types = layers(depth, (fuel, 6))
    types[:, 3:8, :5] = FIRE
    assert count(after(1000, types), fuel) < 0.1 * np.count_nonzero(types == fuel)


def test_fire_lights_a_diagonal_neighbour_and_no_farther(depth):
    types = np.full((depth, 7, 7), STONE, np.uint8)
    types[0, 3, 3], types[0, [2, 2, 4, 4], [2, 4, 2, 4]], types[0, 3, 6] = FIRE, WOOD, WOOD
    world = after(100, types, text="[materials]\nfire.lifetime = 0\nwood.flammability = 1")
    assert np.argwhere(world.types() == WOOD).tolist() == [[0, 3, 6]]


def test_fire_smokes_and_dies_out_at_random(depth):
    world = after(22, layers(depth, (FIRE, 5)))
    assert 0 < count(world, FIRE) < 0.8 * 105 * depth and count(world, SMOKE) > 0
    world.step(100)
    assert count(world, FIRE) == 0


def test_fire_boils_water_and_the_steam_gives_it_back(depth):
    world = after(10, layers(depth, (FIRE, 3), (WATER, 3)))
    assert count(world, STEAM) > 0 and world.totals()["water"] < 63 * depth
    world.step(2000)
    assert count(world, STEAM) == 0 and world.totals()["water"] == pytest.approx(63 * depth, rel=0.005)


@pytest.mark.parametrize(("gas", "remains"), [(SMOKE, 0), (STEAM, 25)])
def test_gases_rise_and_spread_and_then_fade_or_condense(depth, gas, remains):
    types = empty(41, 41, depth)
    types[:, :5, 18:23] = gas
    world = after(70, types)
    assert mean_place(world, gas)[1] > 30 and np.ptp(np.nonzero(world.types())[2]) > 10
    world.step(2000)
    assert count(world, gas) == 0 and world.totals()["water"] == remains * depth


@pytest.mark.parametrize("liquid", [JET_FUEL, GREEK_FIRE, ACID])
def test_whole_liquids_fall_and_level(depth, liquid):
    types = empty(31, 31, depth)
    types[:, 10:20, :6] = liquid
    x, y, _ = mean_place(after(90 * depth, types), liquid)
    assert y < 1.5 and x > 10


@pytest.mark.parametrize("burner", [JET_FUEL, GREEK_FIRE])
def test_burning_liquids_destroy_sand(depth, burner):
    assert count(after(600, layers(depth, (SAND, 6), (burner, 3))), SAND) < 0.5 * 126 * depth


@pytest.mark.parametrize("burner", [JET_FUEL, GREEK_FIRE])
def test_water_puts_out_burning_liquids(depth, burner):
    assert count(after(60, layers(depth, (WATER, 8), (burner, 2))), burner) == 0


def test_jet_fuel_burns_out_alone_and_keeps_burning_on_oil(depth):
    assert count(after(700, layers(depth, (JET_FUEL, 1))), JET_FUEL) == 0
    assert (
        count(after(700, layers(depth, (OIL, 150), (JET_FUEL, 1), width=9, height=171)), JET_FUEL) > 2 * depth
    )


def test_greek_fire_burns_for_ever(depth):
    world = after(600, layers(depth, (GREEK_FIRE, 2)))
    assert count(world, GREEK_FIRE) == 42 * depth and count(world, FIRE) > 0


@pytest.mark.parametrize("solid", [STONE, WOOD, SAND])
def test_acid_eats_what_it_lands_on_and_is_spent(depth, solid):
    world = after(1500, layers(depth, (solid, 20), (AIR, 5), (ACID, 3)))
    assert count(world, ACID) == 0
    assert 10 < count(world, solid) / (21 * depth) < 18


def test_no_reactivity_means_no_reactions(depth):
    world = world_of(layers(depth, (WOOD, 3), (GREEK_FIRE, 2)), text="reactivity = 0")
    world.step(100)
    assert count(world, WOOD) == 63 * depth and count(world, FIRE) == 0
