import numpy as np
import pytest

import voxca
from tests.sandbox.scenes import (
    AIR,
    OIL,
    SAND,
    STONE,
    WATER,
    after,
    assert_same,
    empty,
    everything,
    random_types,
    rested,
    world_of,
)
from voxca.automata.sandbox import stepping

SNOW = """
[materials.snow]
phase = "powder"
colour = "#ffffff"
density = 300

[reactions.melting]
between = ["snow", "water"]
into = ["water", "water"]
chance = 0.1

[reactions.souring]
between = ["oil", "air"]
into = ["smoke", "same"]
chance = 0.01
"""


def shown(world):
    view = world.simulation.view(world.size[2] == 1)
    return world.fields() | {"types": view.types.read(), "shade": view.shade.read()}


@pytest.mark.parametrize("size", [(131, 71, 1), (23, 37, 5), (5, 19, 67), (1, 1, 1)])
def test_back_ends_give_the_same_bytes_however_steps_are_batched(gpu, size):
    world, reference = (world_of(everything(size), name, seed=2**32 - 1) for name in (gpu.name, "cpu"))
    for each in (world, reference):
        for count in (40,) if each is world else (1, 32, 7):
            each.step(count)
            shown(each)
        each.paint("sand", (-3, 4, 0), (50, 60, 2), radius=3)
        each.paint("oil", (0, size[1] - 1, 0), shape="fill")
        each.step(40)
    assert_same(shown(world), shown(reference))


def test_rows_that_are_shared_out_as_on_a_graphics_card_give_the_same_bytes(gpu, monkeypatch):
    monkeypatch.setattr(stepping, "_SOFTWARE_ROWS", stepping._ROWS[gpu.name])
    world, reference = (world_of(everything((131, 40, 1)), name) for name in (gpu.name, "cpu"))
    for each in (world, reference):
        each.step(40)
    assert_same(world.fields(), reference.fields())


@pytest.mark.parametrize("seed", [0, 1, 3, 5])
def test_the_cpu_skips_nothing_that_a_gpu_changes_in_a_sparse_world(seed):
    rng = np.random.default_rng(seed)
    size = (150, 90, 1) if seed % 2 else (37, 52, 35)
    worlds = [world_of(empty(*size), name, "wind = 0.4", seed) for name in ("cpu", "opencl")]
    tools = ["stone", "water", "sand", "wood", "erase", "oil", "fire", "gunpowder", "lava", "ice"]
    for turn in range(8):
        for tool in rng.choice(tools, 2 if turn else 12):
            start = rng.integers(0, size)
            end = start + rng.integers(-12, 13, 3) * (1, 0, size[2] > 1)
            for world in worlds:
                world.paint(str(tool), tuple(start.tolist()), tuple(end.tolist()), radius=3)
        for world in worlds:
            world.step(9 + 3 * turn)
    assert_same(*map(shown, worlds))


def test_liquid_that_rises_into_a_dry_brick_is_weighed(gpu):
    types = empty(40, 50)
    types[:, :32, :20], types[:, :16, 20:] = WATER, WATER
    assert_same(after(12, types, backend=gpu.name).fields(), after(12, types).fields())


def test_a_material_added_in_toml_works_everywhere(backend):
    types = empty(21, 31)
    types[:, :4], types[:, 20:23] = WATER, 13
    types[:, 25], types[:, 26, 3:9] = STONE, OIL
    world = after(150, types, backend=backend, text=SNOW)
    assert world.type_names[13] == "snow"
    assert world.totals()["snow"] == 0 and world.totals()["water"] == 7 * 21 and world.totals()["oil"] < 6
    assert_same(world.fields(), after(150, types, text=SNOW).fields())


@pytest.mark.parametrize("size", [(41, 35, 1), (17, 21, 9)])
def test_a_settled_scene_rests_exactly_and_wakes_when_disturbed(backend, size):
    types = random_types(size, {AIR: 3, SAND: 2, WATER: 2, OIL: 1})
    types[:, 2, 5] = STONE
    world = rested(world_of(types), 3000)
    world.set_backend(backend)
    settled = world.fields()
    world.set_fields(settled)  # wakes every brick
    world.step(100)
    assert_same(world.fields(), settled)
    world.paint("erase", (0, 0, 0), (8, 3, 8), shape="box")
    world.step(100)
    assert (world.types()[0, 0, :8] != AIR).all()


@pytest.mark.parametrize("size", [(261, 141, 1), (5, 71, 101)])
def test_skipping_bricks_at_rest_changes_nothing(size):
    types = empty(*size)
    types[:, :60], types[:, 60:62] = STONE, WATER
    sleeper, waker = after(100, types), after(100, types)
    for world in (sleeper, waker):
        world.paint("sand", (2, 68, 0), radius=3)
        world.paint("water", (size[0] - 3, 68, size[2] - 1), radius=4)
    sleeper.step(200)
    for _ in range(10):
        waker.restore(waker.snapshot())
        waker.step(20)
    assert_same(shown(sleeper), shown(waker))


def test_a_save_resumes_on_another_back_end(backend, tmp_path):
    world = after(30, everything((45, 33, 1)), text=SNOW)
    world.save(tmp_path / "world.voxca")
    resumed = voxca.load(tmp_path / "world.voxca", backend=backend)
    assert resumed.type_names == world.type_names
    world.step(30)
    resumed.step(30)
    assert_same(resumed.fields(), world.fields())


def test_types_round_trip_and_bad_fields_change_nothing(backend):
    types = everything((19, 11, 3))
    world = world_of(types, backend)
    for name, value in (
        ("material", 27),
        ("material", WATER),
        ("water", 9000),
        ("age", 8),
        ("velocity_y", -5),
    ):
        with pytest.raises(voxca.VoxcaError, match=name):
            world.set_fields({name: np.full(types.shape, value)})
    assert np.array_equal(world.types(), types)
