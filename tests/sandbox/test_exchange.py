"""Reading and writing cells from outside, against dense fields and a world in which everything is awake."""

import numpy as np
import pytest

from tests.sandbox.scenes import (
    AIR,
    LEAF,
    SAND,
    STONE,
    WATER,
    WOOD,
    assert_same,
    cubes,
    empty,
    everything,
    rested,
    world_of,
)
from voxca.automata.sandbox.codes import ALIGHT, FALLEN, THIN
from voxca.compute.store.editing import CellList
from voxca.core.bricks import Bricks
from voxca.world import World


def write(world, chosen, codes):
    if chosen.any():
        world.simulation.exchange.write(CellList.of(world.size, np.argwhere(chosen)[:, ::-1], codes[chosen]))


def changes(world, copy):
    return world.simulation.exchange.changes(lambda bricks: cubes(copy)[bricks].reshape(len(bricks), -1))


def write_fields(world, chosen, kinds):
    """Air and solids with no warmth, by the public fields, which wakes all that is not inert."""
    fields = {name: array * ~chosen for name, array in world.fields().items()}
    world.set_fields(fields | {"material": np.where(chosen, kinds, fields["material"])})


def codes_from_fields(world):
    fields = world.fields()
    kinds = fields["material"] + WATER * (fields["water"] > 0) + 4 * (fields["oil"] > 0)
    liquids = [kind for kind, each in enumerate(world.rule.materials.values()) if each.phase == "liquid"]
    mass = fields["water"] + fields["oil"] + fields["amount"]
    thin = np.isin(kinds, liquids) & (mass > 0) & (mass < 1024)
    return kinds + ALIGHT * (fields["burning"] > 0) + FALLEN * (fields["motion"] >= 128) + THIN * thin


def shown(world):
    view = world.simulation.view(False)
    return world.fields() | {"types": view.types.read(), "shade": view.shade.read()}


def shore():
    """A pond and a heap on shelves that end at the edges of bricks, with dry land beyond."""
    types = empty(100, 50, 20)
    types[:, :16], types[:, 16:24, 32], types[:, 16:22, :32] = STONE, STONE, WATER
    types[:, 31, 40:52], types[2:16, 32, 44:48] = WOOD, SAND
    return types


def test_a_copy_kept_by_what_changed_is_the_whole_truth(backend):
    types = empty(70, 40, 18)
    types[:, 20:38, 30:50] = everything((20, 18, 18))
    world = world_of(types, backend, "collapse = true")
    exchange = world.simulation.exchange
    copy, seen = exchange.codes().unpack(), 0
    for turn in range(6):
        world.step(11)
        world.paint("stone", (60, 5 * turn, 9), radius=2)
        if turn == 3:
            world.restore(world.snapshot())
        x, y, z, codes = changes(world, copy).T
        assert (copy[z, y, x] != codes).all()
        copy[z, y, x] = codes
        assert np.array_equal(copy, codes_from_fields(world))
        seen |= np.bitwise_or.reduce(copy, axis=None)
    assert np.array_equal(exchange.codes().unpack(), codes_from_fields(world))
    assert int(seen) & ~255 == ALIGHT | FALLEN | THIN


@pytest.mark.parametrize(("backend", "seed"), [("gl", 0), ("opencl", 1), ("cpu", 2), ("cpu", 3)])
def test_writing_gives_what_waking_everything_gives(backend, seed):
    world, reference = (rested(world_of(shore(), name), 96) for name in (backend, "cpu"))
    rng = np.random.default_rng(seed)
    places = [(47, 31, 8), (32, 18, 15), (80, 16, 3), (48, 31, 16), (96, 47, 17), (33, 16, 5), (64, 32, 15)]
    for turn, (x, y, z) in enumerate(rng.permutation(places * 2)):
        chosen = np.zeros(shore().shape, bool)
        chosen[z - 1 : z + 2, y - 1 : y + 1, x : x + 5] = True
        chosen &= rng.random(chosen.shape) < 0.6
        kinds = rng.choice([AIR, AIR, WOOD, LEAF], chosen.shape)
        write(world, chosen, kinds)
        write_fields(reference, chosen, kinds)
        if turn == 9:
            world = World(world.snapshot(), backend=backend)
        for each in (world, reference):
            each.step((0, 3, 14)[turn % 3])
        assert_same(shown(world), shown(reference))


def test_inert_kinds_on_dry_land_open_and_wake_nothing(backend):
    world = rested(world_of(shore(), backend), 96)
    shown(world)
    copy = world.simulation.exchange.codes().unpack()
    chosen = np.zeros(shore().shape, bool)
    chosen[:, 14:40, 96:] = True
    write(world, chosen, chosen * LEAF)
    assert (shown(world)["types"][chosen] == LEAF).all()
    assert world.simulation.status() == "at rest" and world.simulation._cells.used == 1
    assert not len(changes(world, copy))


def test_what_is_written_alight_burns_and_what_is_fallen_falls():
    world = world_of(empty(40, 40, 20))
    codes = np.zeros((20, 40, 40), np.uint16)
    codes[5, 30, 5], codes[5, 30, 35] = WOOD | FALLEN, LEAF | ALIGHT
    write(world, codes > 0, codes)
    assert np.array_equal(world.simulation.exchange.codes().unpack(), codes)
    world.step(200)
    assert world.totals()["leaf"] == 0 and np.argwhere(world.types() == WOOD)[:, 1].tolist() == [0]


def test_a_world_starts_from_kinds():
    world = world_of(empty(100, 50, 20))
    world.simulation.exchange.load(Bricks.pack(shore()))
    assert np.array_equal(world.types(), shore())


@pytest.mark.parametrize("added", ["tones", "materials"])
def test_a_rule_that_only_adds_is_taken_in_place_and_wakes_nothing(backend, added):
    types = shore()
    types[:, 22, :8] = WATER  # it spreads into a film, whose look follows the kinds in the palette
    world = rested(world_of(types), 2000)
    world.set_backend(backend)
    shown(rested(world, 64))
    cells, kind = world.simulation._cells, len(world.rule.kinds)
    if added == "tones":
        rule = world.rule.edited(tones=[{"material": "sand", "colour": "#ff0000"}])
    else:
        rule = world.rule.with_material("grit", phase="powder", colour="#ff0000")
    world.simulation.adopt(rule)
    assert world.simulation._cells is cells and world.simulation.status() == "at rest"
    twin = World(world.simulation.snapshot(), backend="cpu")
    chosen = np.zeros(types.shape, bool)
    chosen[5, 20, 90] = True
    for each in (world, twin):
        write(each, chosen, chosen * kind)
        rested(each, 96)
    assert_same(shown(world), shown(twin))
    assert (world.simulation.exchange.codes().unpack()[:, 16] == kind).sum() == 1
