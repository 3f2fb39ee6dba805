"""The wood goes on: trees seed, age, die and rot, follow the water, and keep the seasons."""

from collections import Counter

import numpy as np
import pytest

import voxca
from tests.landscape.woods import LAWN, garden, hanging, made_of

SEEDS = (1, 2, 3)


def valley_wood(size, seed, haste=1, **scene):
    """The valley's own species, round a lake. Still water costs nothing to step."""
    data = voxca.sources.read("valley").plain()
    data["species"] = [
        each | {"life": each["life"] // haste, "seeds": each["seeds"] * haste} for each in data["species"]
    ]
    del data["scene"]["stream"]
    data["scene"] |= {"relief": 24, "water_level": 13, "hill_width": 120} | scene
    return voxca.World(voxca.sources.read("valley").parse(data), size, seed, "cpu")


def living(world):
    return [tree for tree in world.trees() if tree.alive]


@pytest.mark.parametrize("seed", SEEDS)
def test_willows_stand_by_the_water_and_pines_on_dry_ground(seed):
    world = voxca.load("valley", size=(384, 128, 384), seed=seed, backend="cpu")
    water = np.argwhere(made_of(world, "water"))[:, ::-1]

    def distances(species):
        feet = [tree.foot for tree in world.trees() if tree.species == species]
        return [np.linalg.norm(water - foot, axis=1).min() for foot in feet]

    assert 0 < max(distances("willow")) < 24
    assert np.median(distances("scots-pine")) > 45


def test_a_tree_on_the_wrong_soil_dies():
    thirsty = {"source": "maple", "dials": {"height": 16}, "moisture": (0.7, 1)}
    world = garden((128, 32, 32), species=[thirsty])
    world.paint("mud", (0, LAWN - 5, 0), (12, LAWN - 1, 31), shape="box")
    world.paint("water", (0, LAWN - 4, 0), (11, LAWN - 1, 31), shape="box")
    for x in (20, 110):
        world.plant("maple", (x, 16))
    world.step(1600)
    assert [tree.alive for tree in world.trees()] == [True, False]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_tree_dies_stands_as_a_snag_falls_and_rots_into_soil(seed):
    brief = {"source": "maple", "dials": {"height": 36}, "life": 600}
    world = garden((96, 56, 96), seed, species=[brief], ageing=True)
    world.plant("maple", (48, 48))
    ground, stages = np.count_nonzero(world.types()) - 1, []
    while world.trees() or made_of(world, "wood").any():
        world.step(128)
        totals, top = world.totals(), world.bounds().high[1] - LAWN
        wood = max(("maple bark", "dead wood", "rotten wood"), key=totals.get)
        stages.append((wood, "standing" if top > 16 else "down") if totals[wood] else None)
        assert world.generation < 8000
    assert [*dict.fromkeys(filter(None, stages))] == [
        ("maple bark", "standing"),
        ("dead wood", "standing"),
        ("dead wood", "down"),
        ("rotten wood", "down"),
    ]
    assert 0 < np.count_nonzero(world.types()) - ground < 200


def test_nothing_seeds_or_ages_in_the_garden():
    world = garden((48, 32, 48), species=[{"source": "cherry", "dials": {"height": 16}, "life": 100}])
    world.plant("cherry", (24, 24))
    world.step(400)
    grown = world.types()
    world.step(5000)
    assert np.array_equal(world.types(), grown)


def test_bare_ground_fills_with_the_quick_lovers_of_light_first():
    first = Counter()
    for seed in SEEDS:
        world = valley_wood((128, 80, 128), seed, trees=0)
        world.step(1400)
        first += Counter(tree.species for tree in living(world))
    assert first["cherry"] + first["poplar"] > first["maple"] + first["live-oak"]


def test_a_small_wood_outlives_its_trees_and_its_memory_levels_off():
    """`python -m benchmarks landscape` runs the whole valley for 50,000 generations."""
    world, counts, memory = valley_wood((192, 96, 192), 1, haste=5), [], []
    for _ in range(10):
        world.step(1000)
        counts.append(len(living(world)))
        memory.append(world.memory)
    assert 8 <= min(counts) <= max(counts) <= 80
    assert len({tree.species for tree in world.trees()}) >= 3
    assert max(tree.age for tree in living(world)) < 7000
    assert min(memory[5:]) < 1.3 * max(memory[:5])
    assert hanging(world) == 0


def test_seasons_bring_blossom_autumn_and_snow():
    world = garden((48, 40, 48), seasons=True, year=2560)
    world.plant("cherry", (24, 24), {"height": 24})
    world.plant("scots-pine", (8, 8), {"height": 16})

    def look_at(time_of_year):
        world.step(round(2560 * time_of_year) - world.generation)
        colour = world.palette[world.type_names.index("cherry leaf")].colour
        return world.totals(), tuple(bytes.fromhex(colour[1:]))

    (summer, green), (_, autumn), (winter, _), (spring, blossom) = map(look_at, (0.35, 0.68, 0.97, 1.11))
    assert green[1] > green[0]
    assert autumn[0] > autumn[1] > autumn[2]
    assert look_at(2)[1][0] > 200 and blossom != green
    assert (winter["cherry leaf"], summer["snow cover"], spring["snow cover"]) == (0, 0, 0)
    assert winter["snow cover"] > 0.8 * 48 * 48
    assert winter["scots-pine leaf"] == summer["scots-pine leaf"]
    assert spring["cherry leaf"] == summer["cherry leaf"] > 0
