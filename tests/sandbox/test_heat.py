"""Gases, heat, blasts and collapse."""

import numpy as np
import pytest

import voxca
from tests.sandbox.scenes import (
    ACID,
    AIR,
    ASH,
    CHAR,
    DRAIN,
    FIRE,
    GAS,
    GLASS,
    GREEK_FIRE,
    GUNPOWDER,
    ICE,
    LAVA,
    LEAF,
    METAL,
    OIL,
    PLANT,
    SALT,
    SAND,
    SNOW,
    STEAM,
    STONE,
    TAP,
    WATER,
    WOOD,
    after,
    empty,
    mean_place,
    rested,
    world_of,
)

depths = pytest.mark.parametrize("depth", [1, 3])
ENDLESS_LAVA = (
    "[materials]\nlava = {density = 1500, conductivity = 0.1, ignites = true}\nsand.flammability = 0"
)


def places(world, kind):
    """x, y, z"""
    return np.nonzero(world.types() == kind)[::-1]


def puff(width, height, depth):
    types = empty(width, height, depth)
    types[:, 2:12, width // 2 - 5 : width // 2 + 5] = GAS
    return types


@depths
def test_gas_billows_and_spreads_under_a_ceiling(depth):
    world = after(50, puff(121, 60, depth))
    x, y, _ = places(world, GAS)
    assert y.mean() > 20 and x.std() > 4
    world.step(250)
    x, y, _ = places(world, GAS)
    assert x.std() > 15 and y.mean() > 53 and len(x) == 100 * depth


@pytest.mark.parametrize(("direction", "axis"), [(0, 0), (90, 2)])
def test_gas_drifts_with_the_wind(direction, axis):
    types = empty(61, 40, 61)
    types[28:33, :5, 28:33] = GAS
    forth, back = (
        mean_place(after(40, types, text=f"wind = 0.5\nwind_direction = {direction + turn}"), GAS)[axis]
        for turn in (0, 180)
    )
    assert back < 30 < forth and 0.3 * 40 < (forth - back) / 2 < 0.5 * 40


def test_gas_leaves_through_an_open_sky_and_is_counted(backend, tmp_path):
    types = puff(31, 25, 1)
    types[:, 14:17, :10] = STEAM
    world = after(25, types, backend=backend, text='sky = "open"\n[materials.steam]\nlifetime = 0')
    assert 0 < world.totals()["gas"] < 100
    world.save(tmp_path / "half.voxca")
    world = rested(voxca.load(tmp_path / "half.voxca", backend=backend), 300)
    assert (world.totals()["gas"], world.escaped()) == (0, {"gas": 100, "steam": 30})


@depths
def test_water_boils_in_a_stone_pot_over_a_flame(depth):
    types = empty(40, 60, depth)
    types[:, 12:34, 8:32], types[:, 14:34, 10:30], types[:, 14:22, 10:30] = STONE, AIR, WATER
    types[:, :4, 10:30], types[:, 1:4, 11:29] = STONE, GREEK_FIRE
    world = after(30, types, text='sky = "open"')
    assert world.totals()["water"] == 160 * depth
    world.step(600)
    assert world.escaped()["steam"] > 40 * depth and world.totals()["stone"] == (types == STONE).sum()


def test_heat_is_conserved_and_metal_carries_it_further_than_wood():
    types = empty(41, 3)
    types[0, 0], types[0, 2] = METAL, WOOD
    world = world_of(types, text="[materials.air]\nconductivity = 0")
    world.set_fields({"temperature": (types > 0) * (np.arange(41) < 5) * np.float32(300)})
    world.step(200)
    metal, _, wood = world.fields()["temperature"][0]
    assert metal.sum() == wood.sum() == 1500 and metal[12] > 30 > 5 > wood[12]
    view = world.simulation.view(True, "temperature").types.read()[0]
    assert view[2, 0] > view[0, 0] > view[0, 40] > view[1, 0] == 0


@pytest.mark.parametrize(
    ("lower", "upper", "text", "made"),
    [
        (ICE, AIR, "", "water"),
        (SNOW, AIR, "", "water"),
        (WATER, AIR, "air_temperature = -30", "ice"),
        (LAVA, AIR, "", "stone"),
        (LAVA, WATER, "", "stone"),
        (SAND, LAVA, ENDLESS_LAVA, "glass"),
        (SALT, WATER, "", "air"),
        (PLANT, WATER, "", "plant"),
        (AIR, TAP, "", "water"),
    ],
)
def test_materials_turn_into_others(lower, upper, text, made):
    types = empty(12, 16)
    types[:, :3], types[:, 3:9] = lower, upper
    world = world_of(types, text=text)
    before = world.totals()[made]
    world.step(1500)
    assert world.totals()[made] >= before + 12


def test_water_is_conserved_through_ice_and_steam():
    types = empty(24, 30)
    types[:, :3, :12], types[:, 3:9] = ICE, WATER
    world = after(60, types)
    assert world.totals()["ice"] > 36
    world.set_rule(world.rule.edited(air_temperature=150))
    world.step(300)
    assert world.totals()["steam"] > 0
    world.set_rule(world.rule.edited(air_temperature=20))
    assert rested(world, 9000).totals()["water"] == 36 + 6 * 24


def test_lava_lights_wood_through_metal_and_glass_holds_acid_and_a_drain_empties():
    types = empty(31, 20)
    types[:, :, 10], types[:, :, 20] = GLASS, GLASS
    types[:, :3, :10], types[:, 3:5, :10], types[:, 5:18, :10] = WOOD, METAL, LAVA
    types[:, :9, 11:20], types[:, :9, 21:], types[:, 0, 25] = ACID, WATER, DRAIN
    totals = after(
        1500, types, text="[materials.lava]\nconductivity = 0.3\n[materials.glass]\nconductivity = 0"
    ).totals()
    assert totals["wood"] < 15 and totals["glass"] == 40 and totals["water"] < 3


def test_oil_that_burns_on_a_lake_destroys_no_water():
    types = empty(48, 50)
    types[:, :12], types[:, 12:16], types[:, 16, :4] = WATER, OIL, FIRE
    totals = rested(world_of(types), 6000).totals()
    assert totals["oil"] < 0.1 * 4 * 48 and totals["water"] == 12 * 48


@depths
def test_a_blast_throws_things(depth):
    types = empty(101, 80, depth)
    types[:, :12, 30:71], types[:, :6, 44:57], types[:, 3, 50] = SAND, GUNPOWDER, FIRE
    world = after(35, types)
    x, y, _ = places(world, SAND)
    assert (y > 24).sum() > 20 * depth and np.ptp(x) > 60 and world.totals()["gunpowder"] < 15 * depth


@depths
def test_fire_leaves_char_and_ash(depth):
    types = empty(31, 40, depth)
    types[:, :14, 12:19], types[:, 14:24, 5:26], types[:, :3, 10:12] = WOOD, LEAF, FIRE
    types[:, :3, 19:21] = FIRE
    found = after(1200, types).types()
    assert (found == CHAR).sum() > 5 * depth and (found == ASH).sum() > 5 * depth


def gibbet(depth):
    """A post with an arm, from which hang leaves; and a stone in the air that holds up a plank."""
    types = empty(90, 70, depth)
    types[:, :60, 10:13], types[:, 57:60, 10:50], types[:, 50:57, 40:50] = WOOD, WOOD, LEAF
    types[:, 40, 80], types[:, 41, 81:88] = STONE, WOOD
    return types


@depths
def test_what_has_lost_the_ground_falls_under_collapse(backend, depth):
    types = gibbet(depth)
    world = rested(world_of(types, backend, "collapse = true"), 64)
    assert np.array_equal(world.types(), types)
    world.paint("erase", (20, 50, 0), (22, 65, 9), shape="box")
    kept = world.totals()
    found = rested(world, 400).types()
    assert not found[:, 20:, 23:70].any() and world.totals() == kept
    assert np.array_equal(found[:, 20:, :20], types[:, 20:, :20]) and np.array_equal(
        found[:, 20:, 80:], types[:, 20:, 80:]
    )


@depths
def test_nothing_falls_without_collapse_and_turning_it_on_lets_go(depth):
    types = gibbet(depth)
    types[:, :5] = AIR
    world = after(100, types)
    assert np.array_equal(world.types(), types)
    world.set_rule(world.rule.edited(collapse=True))
    world.step(300)
    assert not world.types()[:, 35:, :70].any()


def test_ash_between_its_own_boughs_holds_nothing_up():
    types = empty(20, 40)
    types[:, 20:25, 5:10], types[:, 22, 7] = WOOD, ASH
    assert not after(100, types, text="collapse = true").types()[:, 10:].any()


@depths
def test_fallen_wood_floats(depth):
    types = empty(41, 50, depth)
    types[:, :20], types[:, 40:42, 10:30], types[:, 5:7, 30:35] = WATER, WOOD, WOOD
    _, y, _ = places(rested(world_of(types, text="collapse = true"), 2500), WOOD)
    assert len(y) == 50 * depth and 18 <= y.min() <= y.max() <= 24
