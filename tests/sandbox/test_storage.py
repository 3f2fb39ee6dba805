"""The sandbox on the sparse store."""

import tracemalloc

import numpy as np
import pytest

import voxca
from tests.sandbox.scenes import (
    OIL,
    SAND,
    STONE,
    WATER,
    WOOD,
    assert_same,
    empty,
    everything,
    rested,
    rule_of,
    world_of,
)
from voxca.automata.sandbox import stepping
from voxca.automata.sandbox.cell import FULL
from voxca.compute.gl import GlBuffer
from voxca.world import World

BRICK_BYTES = 16**3


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_memory_follows_what_is_there(backend):
    world = World(rule_of(), (1024, 512, 1024), backend=backend)
    bare = world.memory
    assert bare < 8 * 2**20
    world.paint("stone", (0, 0, 0), (255, 31, 255), shape="box")
    world.paint("wood", (64, 32, 64), (64, 90, 64), radius=3)
    world.paint("sand", (30, 60, 30), radius=5)
    world.step(8)
    moving = world.memory
    assert rested(world, 300).memory - bare < 160 * BRICK_BYTES < (moving - bare) / 5
    assert world.totals()["stone"] > 256 * 32 * 256 - 200 and world.bounds()[1][1] == 94
    assert (world.types(((28, 31, 28), (32, 33, 32)))[:, :, 0] == (STONE, SAND)).all()


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_many_restless_bricks_take_no_more_homes_than_they_need(backend):
    world = World(rule_of(), (256, 128, 256), backend=backend)
    world.paint("sand", (96, 70, 96), (159, 70, 159), shape="box")
    world.step(1)
    cells = world.simulation._cells
    assert cells.used == 1 + 8 * 3 * 8 and cells.capacity < 1.5 * cells.used


def wandering(backend):
    """A world in which sand and water fall through bricks that have yet to be opened."""
    world = World(rule_of(), (112, 160, 20), backend=backend)
    world.paint("stone", (0, 40, 0), (40, 41, 19), shape="box")
    world.paint("water", (8, 152, 8), radius=4)
    world.paint("sand", (30, 148, 8), radius=3)
    return world


def shown(world):
    view = world.simulation.view(False)
    return world.fields() | {"types": view.types.read(), "shade": view.shade.read()}


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_opening_closing_and_running_out_of_homes_change_nothing(backend):
    sparse, dense = wandering(backend), wandering("cpu")
    cells, used = dense.simulation._cells, []
    for _ in range(12):
        for _ in range(2):
            cells.wake(np.arange(cells.brick_count))
            dense.step(7)
        sparse.step(14)
        sparse.simulation.view(False)
        used.append(sparse.simulation._cells.used)
    assert used[0] < max(used) and min(np.diff(used)) < 0
    assert_same(shown(sparse), shown(dense))


def test_a_sleeping_lake_is_packed_and_wakes_whole(backend):
    types = empty(40, 40, 20)
    types[:, :5], types[:, 5:22], types[:, 22:25], types[3, :30, 3] = SAND, WATER, OIL, WOOD
    world = rested(world_of(types, backend), 64)
    assert world.simulation._cells.used == 1
    twin = World(world.snapshot(), backend="cpu")
    for each in (world, twin):
        each.paint("sand", (20, 36, 10), radius=2)
        each.step(24)
    assert_same(shown(world), shown(twin))


def test_a_batch_of_steps_reads_only_its_status(monkeypatch):
    world = world_of(everything((33, 33, 17)), "gl")
    sizes, read_into = [], GlBuffer.read_into
    monkeypatch.setattr(
        GlBuffer, "read_into", lambda *given: sizes.append(given[1].nbytes) or read_into(*given)
    )
    world.step(stepping.BATCH - 1)
    assert sizes == [12]


def test_a_world_that_outgrows_memory_stops_at_a_whole_generation_and_can_be_saved(monkeypatch, tmp_path):
    world, whole = wandering("cpu"), wandering("cpu")
    with monkeypatch.context() as patch:
        patch.setattr(world.simulation.device, "memory", lambda: 2**20)
        with pytest.raises(voxca.VoxcaError, match="stopped at generation"):
            world.step(200)
    world.save(tmp_path / "full.voxca")
    whole.step(world.generation)
    assert_same(voxca.load(tmp_path / "full.voxca", backend="cpu").fields(), whole.fields())


@pytest.mark.parametrize(("preset", "size"), [("sandbox-3d", (192, 192, 192)), ("sandbox", (2560, 1440, 1))])
def test_the_peak_of_memory_with_a_save_is_near_what_is_checked(preset, size, monkeypatch, tmp_path):
    voxca.load(preset, size=(20, 20, size[2] // 9 + 1), backend="cpu").step(2)
    device, checked = voxca.compute.backends.open_device("cpu"), [0]
    require = device.require
    tracemalloc.start()
    monkeypatch.setattr(
        device,
        "require",
        lambda nbytes, what: (
            checked.append(tracemalloc.get_traced_memory()[0] + nbytes) or require(nbytes, what)
        ),
    )
    world = voxca.load(preset, size=size, backend="cpu")
    world.step(2)
    before_saving = max(checked)
    world.save(tmp_path / "world.voxca")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * before_saving


def test_a_cell_that_is_given_water_and_oil_loses_neither():
    world = world_of(empty(20, 20))
    rng = np.random.default_rng(0)
    water, oil = rng.integers(0, FULL, (2, 1, 20, 20)) * (np.arange(20) < 18)[:, None]
    world.set_fields({"water": water, "oil": oil})
    fields = world.fields()
    assert (fields["water"].sum(), fields["oil"].sum()) == (water.sum(), oil.sum())
    assert not (fields["water"].astype(bool) & fields["oil"].astype(bool)).any()
