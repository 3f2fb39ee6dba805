"""The tools, the opening map, and what is drawn."""

import numpy as np
import pytest

import voxca
from tests.creeper.maps import click, empty_map, fluid, pieces, terrain
from voxca.automata.creeper.rule import MAX_PIECES
from voxca.automata.creeper.words import BANDS, FULL
from voxca.core.mask import Mask


def test_the_preset_opens_terraces_emitters_and_units():
    world = voxca.load("creeper", backend="cpu")
    assert world.size[::2] == (1000, 1000)
    assert np.unique(terrain(world)).tolist() == list(range(4, 41, 4))
    assert len({emitter["cell"] for emitter in pieces(world)["emitters"]}) == 5
    assert [fluid(world)[unit["cell"][::-1]] for unit in pieces(world)["units"]] == [0] * 6


@pytest.mark.parametrize("size", [(1, 1, 1), (3, 2, 50), (40, 5000, 1)])
def test_any_size_runs(size, backend):
    world = voxca.load("creeper", size, backend=backend)
    world.step(20)
    assert world.types()[:, 0].all()
    assert world.types().shape == size[::-1]


def test_ground_tools(backend):
    world = empty_map(30, 20, backend)
    for _ in range(3):
        world.paint("raise", (5, 9, 6), radius=1)
    click(world, "lower", 6, 6)
    world.paint("level", (5, 0, 6), (5, 0, 50))
    click(world, "lower", -9, -9, radius=2)
    expected = np.ones((20, 30))
    expected[5:8, 4:7] = expected[6:, 5] = 4
    expected[6, 6] = 3
    assert np.array_equal(terrain(world), expected)


def test_pouring_and_draining_are_accounted_for(backend):
    world = empty_map(30, 20, backend)
    world.paint("pour", (0, 0, 0), (9, 3, 9), shape="box")
    assert world.totals()["creeper"] == 100
    world.step(5)
    click(world, "drain", 4, 4, radius=3)
    assert fluid(world)[4, 4] == 0
    assert 0 < fluid(world).sum() == pieces(world)["brushed"] < 100 * FULL
    world.act("drain all")
    assert fluid(world).sum() == pieces(world)["brushed"] == 0


def test_placing_ordering_and_removing_pieces_can_be_undone():
    world = empty_map(100, 100)
    for tool, x in (("unit", 10), ("unit", 20), ("unit", -5), ("emitter", 90)):
        click(world, tool, x, 50)
    before, snapshot = pieces(world), world.snapshot()
    click(world, "command", 21, 50)
    assert [unit["selected"] for unit in pieces(world)["units"]] == [False, True]
    click(world, "command", 40, 500)
    assert [unit["goal"] for unit in pieces(world)["units"]] == [None, (40, 99)]
    click(world, "remove", 10, 50)
    click(world, "remove", 90, 51)
    assert ([unit["cell"] for unit in pieces(world)["units"]], pieces(world)["emitters"]) == ([(20, 50)], [])
    world.restore(snapshot)
    assert pieces(world) == before


def test_there_is_a_limit_on_pieces():
    world = empty_map(9, 9)
    for _ in range(MAX_PIECES):
        click(world, "unit", 1, 1)
    with pytest.raises(voxca.VoxcaError, match="at most"):
        click(world, "unit", 1, 1)


def test_types_round_trip_and_overhangs_are_refused(backend):
    world = empty_map(7, 5, backend, height=9)
    ground, depth = np.random.default_rng(6).integers(0, 5, (2, 5, 1, 7))
    y = np.arange(9)[:, None]
    types = np.where(y < ground, 1, np.where(y < ground + depth, 2, 0))
    world.set_types(types)
    assert world.totals() == dict(zip(world.type_names, np.bincount(types.ravel()), strict=True))
    with pytest.raises(voxca.VoxcaError, match="overhangs"):
        world.set_types(types[:, ::-1])
    assert np.array_equal(world.types(), types)


def test_a_stamp_fills_or_clears_whole_columns():
    world = empty_map(3, 1, height=8)
    for type_index, x, y in ((1, 0, 4), (2, 1, 2), (1, 2, 6), (0, 2, 3)):
        world.simulation.paint(Mask.of_points(world.size, np.array([[x, y, 0]])), type_index)
    assert (terrain(world).tolist(), fluid(world).tolist()) == ([[5, 1, 3]], [[0, 2 * FULL, 0]])


def test_the_map_and_the_relief_follow_the_fields(backend):
    world, twin = (voxca.load("creeper", (45, 20, 37), backend=name) for name in (backend, "cpu"))
    relief = world.simulation.view(False).types
    for tool in ("wall", "lower", "pour", "drain"):
        before, version = relief.read(), relief.version
        for each in (world, twin):
            click(each, tool, 20, 20, radius=6)
            each.step(9)
        looks = world.simulation.view(False).types.read()
        assert np.array_equal((looks > 0).astype(int) + (looks > BANDS), world.types())
        assert np.array_equal(looks, twin.simulation.view(False).types.read())
        assert relief.changed_since(version)[tuple(np.argwhere(looks != before).T // 16)].all()

        flat = world.simulation.view(True)
        assert np.array_equal(flat.heights.read()[0], terrain(world))
        assert np.array_equal(flat.types.read(), twin.simulation.view(True).types.read())
        assert len(flat.markers) >= 11


def test_strokes_of_every_length_match_the_cpu(backend):
    worlds = [voxca.load("creeper", (24, 8), backend=name) for name in (backend, "cpu")]
    for length in range(12):
        for world in worlds:
            world.paint("raise", (2, 0, 3), (2 + length, 0, 3))
    assert np.array_equal(*(world.fields()["terrain"] for world in worlds))
