import json
from dataclasses import replace

import numpy as np
import pytest

import voxca
from tests.creeper.maps import click, empty_map, fluid, pieces, send, set_map
from voxca.automata.creeper.turn import TURN
from voxca.automata.creeper.words import FULL


@pytest.mark.parametrize("guarded", [False, True])
def test_a_unit_holds_a_pass_that_would_otherwise_flood(backend, guarded):
    world = empty_map(60, 31, backend)
    world.paint("wall", (25, 0, 0), (35, 0, 12), shape="box")
    world.paint("wall", (25, 0, 18), (35, 0, 30), shape="box")
    click(world, "emitter", 5, 15)
    if guarded:
        click(world, "unit", 36, 15)
    world.step(2400)
    assert fluid(world)[:, :25].mean() > 5 * FULL
    valley = fluid(world)[:, 36:].mean() / FULL
    assert valley < 0.02 if guarded else valley > 1
    assert len(pieces(world)["units"]) == guarded


def test_a_unit_goes_round_deep_fluid():
    world = empty_map(50, 50, rate=0, firepower=0, speed=8)
    pool = np.zeros((50, 50), int)
    pool[10:40, 20:32] = FULL
    pool[16:34, 20:28] = 0  # a bay that faces the unit
    set_map(world, creeper=pool)
    send(world, (5, 25), (45, 24))
    for _ in range(120):
        world.step(TURN)
        (unit,) = pieces(world)["units"]
        assert not pool[unit["cell"][::-1]]
    assert (unit["cell"], unit["goal"], unit["health"]) == ((45, 24), None, 100)


def test_a_unit_shoots_the_nearest_fluid_in_range():
    world = empty_map(1000, 5, rate=0, firepower=3, reach=20)
    pools = np.zeros((5, 1000), int)
    pools[2, [90, 115, 121]] = 2 * FULL
    set_map(world, creeper=pools)
    click(world, "unit", 100, 2)
    world.step()
    assert (fluid(world)[2, [90, 115, 121]] / FULL).tolist() == [0, 1, 2]
    world.step(5 * TURN)
    assert (fluid(world)[2, [90, 115, 121]] / FULL).tolist() == [0, 0, 2]
    assert pieces(world)["shot"] == 4 * FULL


def test_a_submerged_unit_is_hurt_and_then_lost():
    world = empty_map(9, 9, firepower=0)
    set_map(world, creeper=np.full((9, 9), FULL))
    click(world, "unit", 4, 4)
    world.step(10 * TURN)
    assert 0 < pieces(world)["units"][0]["health"] < 100
    world.step(50 * TURN)
    assert pieces(world)["units"] == []


def test_units_destroy_an_emitter():
    world = empty_map(125, 60, speed=8)
    click(world, "emitter", 80, 30)
    for z in (20, 30, 40):
        send(world, (60, z), (80, 30))
    world.step(250 * TURN)
    assert pieces(world)["emitters"] == []
    assert pieces(world)["units"]


def test_an_emitter_stops_at_its_head():
    world = empty_map(5, 5, head=3)
    click(world, "emitter", 2, 2)
    world.step(800)
    assert fluid(world) / FULL == pytest.approx(3, abs=0.01)


def test_a_game_is_the_same_on_every_back_end_however_it_is_batched_or_resumed(backend):
    def opened(backend):
        world = voxca.load("creeper", (150, 131), seed=5, backend=backend)
        world.act("select all")
        click(world, "command", *pieces(world)["emitters"][0]["cell"])
        return world

    whole, parts = opened("cpu"), opened(backend)
    whole.step(900)
    for count in (1, 2, 13, 0, 411, 473):
        parts.step(count)
        snapshot = parts.snapshot()
        parts.close()
        parts = voxca.World(
            replace(snapshot, extras=json.loads(json.dumps(snapshot.extras))), backend=backend
        )
    assert pieces(parts) == pieces(whole)
    assert pieces(whole)["shot"] > 0
    assert np.array_equal(fluid(parts), fluid(whole))


@pytest.mark.parametrize(
    "extras",
    [
        {"units": 3},
        {"units": [{"cell": [9, 0]}]},
        {"emitters": [{"cell": [0, 0], "health": -1}]},
        {"shot": "x"},
    ],
)
def test_damaged_pieces_are_refused(extras):
    with pytest.raises(voxca.VoxcaError, match="damaged"):
        voxca.World(replace(empty_map(9, 9).snapshot(), extras=extras), backend="cpu")
