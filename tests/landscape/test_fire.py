"""Fire, rain and lightning among living trees."""

import functools
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.landscape.grounds import cells, world_of
from voxca.automata.landscape.weather import lightning
from voxca.core.errors import VoxcaError

SEEDS = (1, 2, 3)
ROW = range(12, 96, 12)
DRY = {"grass": {"flammability": 0.011}}


@functools.cache
def _grown(seed, places):
    world = world_of((96, 32, 24), {"ground": 2}, seed)
    for x in places:
        world.plant("maple", (x, 12), dials={"height": 16})
    world.step(128)
    return world.snapshot()


def grove(seed, *places, **settings):
    world = voxca.World(_grown(seed, places), backend="cpu")
    world.set_rule(world.rule.edited(**settings))
    return world


def strike(world, x, z=12):
    world.paint("lightning", (x, 2, z))


def leaves(world):
    return cells(world, "maple leaf").sum(axis=(0, 1))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_struck_tree_burns_and_leaves_a_black_snag_and_ash(seed):
    world = grove(seed, 48)
    wood = cells(world, "maple bark", "maple flesh")
    strike(world, 40)
    assert np.nonzero(cells(world, "bolt"))[1].min() > 14  # the crown draws it from the ground beside it
    world.step(640)
    assert [tree.alive for tree in world.trees()] == [False]
    assert np.count_nonzero(cells(world, "char") & wood) > 0.6 * np.count_nonzero(wood)
    assert world.totals()["ash"] > 5
    assert world.totals()["burnt grass"] > 20


@pytest.mark.parametrize("seed", SEEDS)
def test_fire_runs_with_the_wind(seed):
    """The same row burns under each wind, so that the shapes of its trees favour neither side."""
    upwind = downwind = 0
    for direction, way in ((0, 1), (180, -1)):
        world = grove(seed, *ROW, wind=1, wind_direction=direction)
        before = leaves(world)
        strike(world, 48)
        world.step(144)
        behind, ahead = np.split(before - leaves(world), 2)[::way]
        upwind, downwind = upwind + behind.sum(), downwind + ahead.sum()
    assert downwind > 1.3 * upwind > 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_grass_fire_stops_at_the_river(seed):
    scene = {"ground": 6, "stream": {"at": 0.5, "width": 12, "pond": 0, "fall": 0}}
    world = world_of((48, 24, 48), scene, seed, materials=DRY, wind=0.7, wind_direction=90)
    world.paint("fire", (4, 9, 2), (44, 9, 2), radius=2)
    world.step(288)
    burnt = cells(world, "burnt grass").any(axis=1)
    beyond = cells(world, "water").any(axis=1).cumsum(axis=0) > 0
    assert (burnt & ndimage.maximum_filter(beyond, 7)).any()  # it has reached the bank
    assert not burnt[beyond].any()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fire_on_a_lawn_dies_out(seed):
    world = world_of((64, 16, 64), seed=seed, wind=0.5)
    world.paint("fire", (24, 4, 32), radius=4)
    world.step(640)
    assert world.totals()["fire"] == 0
    assert 10 < world.totals()["burnt grass"] < 400


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("by", ["setting", "shower"])
def test_rain_puts_fire_out(seed, by):
    world = grove(seed, *ROW, wind=1)
    before = leaves(world)
    strike(world, 12)
    world.step(48)
    assert world.totals()["fire"] > 200
    if by == "setting":
        world.set_rule(world.rule.edited(rain=0.5))
    else:
        world.paint("rain", (24, 2, 12), radius=40)
    assert len(world.simulation.view(flat=False).markers) > 20
    world.step(128)
    assert world.totals()["fire"] == 0
    assert np.array_equal(leaves(world)[72:], before[72:])


def test_a_shower_spares_what_is_under_a_roof_or_beyond_it():
    world = world_of((96, 16, 16))
    world.paint("stone", (0, 12, 0), (20, 12, 15), shape="box")
    for x in (10, 30, 80):
        world.paint("fire", (x, 6, 8))
    world.paint("rain", (20, 4, 8))
    assert np.nonzero(cells(world, "fire"))[2].tolist() == [10, 80]


def test_rain_wakes_nothing():
    world = world_of((64, 16, 64), rain=1)
    world.paint("rain", (20, 4, 8))
    world.step(64)
    assert world.simulation.matter.status() == "at rest"


def test_lightning_comes_at_its_rate_and_when_the_scene_says(monkeypatch):
    world = world_of((64, 16, 64), {"strikes": [{"generation": 50, "at": (0.25, 0.5)}]})
    world.step(64)
    z, y, x = np.nonzero(cells(world, "bolt"))
    assert (x[y.argmin()], z[y.argmin()]) == (16, 32)

    struck = []
    monkeypatch.setattr(lightning, "strike", lambda _, x, z: struck.append((x, z)))
    world_of((256, 8, 128), lightning=100).step(20_000)
    assert 75 < len(set(struck)) < 125  # of a mean of 100


def test_weather_is_the_same_on_every_back_end_and_across_a_save(backend, tmp_path):
    def run(name, saves):
        world = world_of((64, 16, 16), backend=name, materials=DRY, rain=0.1)
        world.paint("rain", (0, 4, 8))
        if saves:
            world.save(tmp_path / "wet.voxca")
            world = voxca.load(tmp_path / "wet.voxca", backend=name)
        for x in (10, 50):
            strike(world, x, 8)
        world.step(40)
        return world.types()

    assert np.array_equal(run(backend, True), run("cpu", False))


def test_damaged_showers_are_refused():
    snapshot = world_of((16, 16, 16)).snapshot()
    with pytest.raises(VoxcaError, match="damaged in its showers"):
        voxca.World(replace(snapshot, extras=snapshot.extras | {"showers": [[1, 2, 0, 4]]}), backend="cpu")
