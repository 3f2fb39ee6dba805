"""Units under orders: they go round walls and fluid, keep apart, and finish."""

import itertools
import math

import numpy as np
import pytest
from scipy import ndimage

import voxca
from tests.creeper.maps import click, empty_map, pieces, send, set_map, terrain
from voxca.automata.creeper.pieces import spacing
from voxca.automata.creeper.turn import TURN
from voxca.automata.creeper.words import FULL


def still_map(width, depth, backend="cpu"):
    """Up to 125 across, a unit walks one cell in a turn."""
    return empty_map(width, depth, backend, rate=0, firepower=0, speed=8)


def march(world, most=1500):
    """The units' cells [turn, unit, (x, z)], until none has a goal."""
    trail = []
    for _ in range(most):
        units = pieces(world)["units"]
        trail.append([unit["cell"] for unit in units])
        if not any(unit["goal"] for unit in units):
            return np.array(trail)
        world.step(TURN)
    raise AssertionError(f"still walking: {units}")


def closest(cells):
    return min(math.dist(*pair) for pair in itertools.combinations(cells, 2))


def blobs(seed):
    """Obstacles, and two cells that are joined by a way between them."""
    random = np.random.default_rng(seed)
    blocked = ndimage.gaussian_filter(random.normal(size=(40, 40)), 2) > 0.04
    regions, _ = ndimage.label(~blocked)
    land = np.argwhere(regions == 1 + np.bincount(regions[~blocked] - 1).argmax())[:, ::-1]
    start = random.choice(land)
    goal = random.choice(land[np.hypot(*(land - start).T) > 4])
    return blocked, start.tolist(), goal.tolist()


@pytest.mark.parametrize("obstacle", ["fluid", "wall", "cliff"])
def test_a_unit_reaches_any_goal_that_can_be_reached(obstacle):
    for seed in range(25):
        blocked, start, goal = blobs(seed)
        world = still_map(40, 40)
        if obstacle == "fluid":
            set_map(world, creeper=blocked * FULL)
        else:
            set_map(world, terrain=np.where(blocked, 16 if obstacle == "wall" else 9, 1))
        send(world, start, goal)
        x, z = march(world)[:, 0].T
        assert not blocked[z, x].any(), seed
        assert [x[-1], z[-1]] == goal, seed


def test_a_unit_takes_the_short_way_round_a_thin_diagonal_wall(backend):
    world = still_map(60, 60, backend)
    set_map(world, terrain=1 + 15 * np.eye(60, dtype=int) * (np.arange(60) < 40))
    send(world, (30, 20), (20, 30))
    x, z = march(world)[:, 0].T
    assert (x[-1], z[-1]) == (20, 30) and max(x) >= 40
    assert len(x) < 50


def test_a_route_hugs_the_corners_of_a_thick_wall():
    world = still_map(100, 60)
    world.paint("wall", (40, 0, 0), (60, 0, 40), shape="box")
    send(world, (90, 5), (10, 5))
    assert len(march(world)) <= 36 + 22 + 36 + 4  # the three legs, at one cell a turn


def test_a_wall_that_is_built_in_the_way_is_gone_round():
    world = still_map(60, 40)
    send(world, (5, 20), (55, 20))
    world.step(10 * TURN)
    world.paint("wall", (30, 0, 5), (30, 0, 39), radius=1)
    x, z = march(world)[:, 0].T
    assert (x[-1], z[-1]) == (55, 20) and (terrain(world)[z, x] == 1).all()


def test_a_goal_behind_a_closed_wall_ends_at_the_wall():
    world = still_map(40, 20)
    world.paint("wall", (25, 0, 0), (25, 0, 19))
    send(world, (5, 3), (35, 15))
    assert march(world)[-1].tolist() == [[24, 15]]


def test_units_that_are_sent_to_one_cell_keep_apart():
    world = still_map(100, 100)
    for start in ((10, 10), (90, 10), (10, 90), (90, 90), (50, 5), (50, 12)):
        send(world, start, (50, 50))
    trail = march(world)
    assert min(map(closest, trail)) >= 1 and closest(trail[-1]) >= spacing(world.size)
    assert np.hypot(*(trail[-1] - 50).T).max() <= 3 * spacing(world.size)


def test_a_unit_walks_round_one_that_stands_in_its_way():
    world = still_map(100, 30)
    click(world, "unit", 50, 15)
    send(world, (30, 15), (70, 15))
    trail = march(world)
    assert trail[-1].tolist() == [[50, 15], [70, 15]] and min(map(closest, trail)) >= spacing(world.size)


def test_two_squads_cross_in_a_passage_one_cell_wide():
    world = still_map(60, 21)
    for z in (0, 11):
        world.paint("wall", (20, 0, z), (40, 0, z + 9), shape="box")
    starts = [(x, z) for x in (5, 55) for z in (4, 10, 16)]
    for x, z in starts:
        send(world, (x, z), (58 if x == 5 else 2, z))
    trail = march(world)
    assert min(map(closest, trail)) >= 1
    assert trail[-1].tolist() == [[58 if x == 5 else 2, z] for x, z in starts]
    assert (terrain(world)[trail[..., 1], trail[..., 0]] == 1).all()


def test_a_crowd_in_a_maze_always_comes_to_rest():
    for seed in range(12):
        random, (blocked, _, _), world = np.random.default_rng(seed), blobs(seed), still_map(40, 40)
        set_map(world, terrain=np.where(blocked, 16, 1))
        for z, x in random.choice(np.argwhere(~blocked), 8, replace=False).tolist():
            click(world, "unit", x, z)
        world.act("select all")
        click(world, "command", *random.integers(0, 40, 2).tolist())
        trail = march(world)
        assert min(map(closest, trail)) >= 1 and not blocked[trail[..., 1], trail[..., 0]].any(), seed


def test_a_unit_is_not_placed_on_another():
    world = still_map(2, 1)
    for _ in range(2):
        click(world, "unit", 0, 0)
    assert [unit["cell"] for unit in pieces(world)["units"]] == [(0, 0), (1, 0)]
    with pytest.raises(voxca.VoxcaError, match="every cell"):
        click(world, "unit", 0, 0)


def test_the_squad_destroys_every_emitter():
    world = voxca.load("creeper", (256, 256), backend="cpu")
    while emitters := [emitter["cell"] for emitter in pieces(world)["emitters"]]:
        leader = pieces(world)["units"][0]["cell"]
        world.act("select all")
        click(world, "command", *min(emitters, key=lambda cell: math.dist(cell, leader)))
        while len(pieces(world)["emitters"]) == len(emitters):
            assert world.generation < 20000
            world.step(200)
    assert pieces(world)["units"]
