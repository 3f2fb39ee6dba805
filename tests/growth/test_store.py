"""What growth asks of the store: any kind of tap, little memory, few readbacks, and a clean stop."""

import gc
import weakref
from unittest.mock import Mock

import numpy as np
import psutil
import pytest

import voxca
from tests.growth import reference
from tests.growth.reference import make_rule, set_state, state_of
from voxca.automata.growth.taps import MAX_CHANNELS, SLIDES, Gate, Pass, Pull, Tap
from voxca.compute.backends import open_device
from voxca.compute.device import Buffer

HERE = (0, 0, 0)


def random_tap(rng, channels):
    write, read = rng.integers(channels, size=2).tolist()
    window = sorted(rng.integers(257, size=2).tolist()) if rng.random() < 0.5 else (0, 256)
    least, most, stride, phase, span = rng.integers(1, 256, 5).tolist()
    gate = Gate(float(rng.normal(0, 30)), least // 2, most, stride, phase, span + 1)
    offset, weight = tuple(rng.integers(-3, 4, 3).tolist()), float(rng.normal(0.4, 0.5))
    return Tap(write, read, offset, weight, *window, gate if rng.random() < 0.5 else None, rng.random() < 0.5)


def steered_rule(seed, channels):
    """Its passes are random, where a file's could only be what the shorthand makes."""
    rng, tips = np.random.default_rng(seed), (2, channels - 1)
    sums = Pass.ordered(
        rng.uniform(-3, 0.5, channels).tolist(), [random_tap(rng, channels) for _ in range(5 * channels)]
    )
    taps = [Tap(c, c, HERE, 1.0, competes=True) for c in range(channels) if c not in tips]
    pulls = [Pull()] * channels
    for tip in tips:
        taps += [
            Tap(tip, tip, (-x, -y, -z), 1.0, n, n + 1, competes=True) for n, (x, y, z) in enumerate(SLIDES)
        ]
        taps.append(Tap(1, tip, HERE, 0.0, 1, 7, Gate(90.0), True))
        x, y, z, *gnarls, push = rng.integers(-120, 120, 7).tolist()
        pulls[tip] = Pull(x, y, z, gnarls[0], 500, push, 3, *gnarls[1:], stride=107)
    rule = make_rule(channels, [], 3, luck="seedling")
    vars(rule)["passes"] = (sums, Pass.ordered([0.0] * channels, taps, tuple(pulls)))
    return rule


@pytest.mark.parametrize(("channels", "density"), [(5, 1), (MAX_CHANNELS, 0.002)])
def test_gates_competing_taps_and_steering_match_the_reference(backend, channels, density):
    size, rng = (38, 19, 35), np.random.default_rng(channels)
    world = voxca.World(steered_rule(channels, channels), size, 2**32 - 7, backend)
    state = rng.integers(0, 256, (channels, *size[::-1]), np.uint8)
    state *= rng.random(state.shape) < density
    set_state(world, state)
    for count in (1, 3):
        world.step(count)
        for _ in range(count):
            state = reference.step(state, world.rule, world.seed)
        assert np.array_equal(state_of(world), state)
        world.simulation.system.schedule.tidy()
    assert state[-1].any()


def speckled_world(backend, size=(200, 90, 170)):
    """At rest, with three channels that vary in every brick and take few bits."""
    taps = [(c, c, HERE, 1) for c in range(4)]
    world = voxca.World(make_rule(5, taps, 4), size, 1, backend)
    rng, shape = np.random.default_rng(1), size[::-1]
    state = np.zeros((5, *shape), np.uint8)
    state[1], state[2], state[3] = (
        255 * (rng.random(shape) < 0.1),
        9 * (rng.random(shape) < 0.5),
        rng.integers(0, 4, shape),
    )
    set_state(world, state)
    return world, state


def test_a_sleeping_brick_is_packed_and_still_reads_the_same(backend):
    size = (256, 96, 256)
    world, state = speckled_world(backend, size)
    bricks, loose = np.prod(size) // 16**3, world.memory
    world.step(2)
    assert loose > 4 * 4096 * bricks
    assert (
        world.memory < 2.2 * 4096 * bricks + 2.2e6
    )  # a page of types, one of channels, and the constant pages
    assert np.array_equal(state_of(world), state)

    world.paint("c2", (30, 30, 30), radius=9)
    state = state_of(world)
    world.set_rule(make_rule(5, [(1, 2, (1, 0, -2), 3), (2, 2, HERE, 1), (4, 3, (0, 1, 0), 7.5)], 4))
    world.step()
    assert np.array_equal(state_of(world), reference.step(state, world.rule, 1))


def test_a_rule_with_many_plain_taps_reads_packed_pages(backend):
    """The CPU turns such a rule's cells into floats, and a GPU fuses it."""
    offsets = [(-4, 0, 0), (4, 1, 0), (1, -10, 2), (-1, 3, 10), (0, 0, -1), (2, 2, 2)]
    taps = [(4, read, offset, 0.11 * read) for read in (1, 2, 3) for offset in offsets]
    world, state = speckled_world(backend, (50, 37, 35))
    world.step(2)
    world.simulation.system.schedule.tidy()
    assert (world.simulation.system.layers.slots()[:, 2:5, 1] > 0).all()
    world.set_rule(make_rule(5, taps + [(c, c, HERE, 1) for c in range(1, 4)], 4))
    world.simulation.dispatch = "fused"
    for _ in range(2):
        world.step()
        state = reference.step(state, world.rule, 1)
        assert np.array_equal(state_of(world), state)


def test_a_box_that_is_painted_takes_pages_only_for_its_surface(backend):
    world = voxca.World(make_rule(16, [], 3), (100, 96, 90), 1, backend)
    state, pool = state_of(world), world.simulation.system.layers.pool
    world.paint("c2", (3, 0, 0), (99, 95, 79), shape="box")
    state[:, :80, :, 3:] = np.reshape(world.rule.brush("c2"), (-1, 1, 1, 1))
    assert np.array_equal(state_of(world), state)
    assert pool.capacity < 256 + 200


def test_one_tree_costs_the_same_in_any_grid(backend):
    small, large = (voxca.load("bush", size, backend=backend) for size in (96, (2048, 96, 2048)))
    for world in (small, large):
        world.step(20)
    assert large.memory - small.memory < 17 * 128 * 6 * 128 + 1e6
    low, high = large.bounds()
    assert np.count_nonzero(large.types((low, high))) == 2048 * 96 * 2048 - large.totals()["air"] > 50
    assert all(large.types((low, high)).take(end, axis).any() for end in (0, -1) for axis in range(3))


def test_a_batch_of_steps_reads_back_once(gpu, monkeypatch):
    monkeypatch.setattr(gpu, "hardware", True)
    monkeypatch.setattr(gpu, "memory", lambda: 10**9)
    world = voxca.World(make_rule(2, [(1, 1, (-1, 0, 0), 1)]), (96, 16, 16), 1, gpu.name)
    world.paint("c1", (0, 5, 5))
    world.step(20)
    reads, read = [], Buffer.read
    monkeypatch.setattr(Buffer, "read", lambda *arguments: reads.append(1) or read(*arguments))
    world.step(30)
    assert len(reads) <= 2  # one more if the atlas must count its free pages
    assert np.argwhere(world.types()).tolist() == [[5, 5, 50]]


def test_a_large_world_may_span_several_buffers_and_use_small_groups(gpu, monkeypatch):
    monkeypatch.setattr(gpu, "max_buffer", 2 << 20)
    monkeypatch.setattr(gpu, "max_buffers", 9)
    world, state = speckled_world(gpu.name, (96, 96, 96))
    assert len(world.simulation.system.layers.pool.shards) == 2
    world.set_rule(make_rule(5, [(1, 2, (1, 0, -2), 3), (2, 2, HERE, 1), (3, 3, (0, 1, 0), 1)], 4))
    world.simulation.system.schedule.busy = True
    world.step(2)
    world.simulation.system.schedule.tidy()
    assert np.array_equal(
        state_of(world), reference.step(reference.step(state, world.rule, 1), world.rule, 1)
    )


@pytest.mark.parametrize("separable", [False, True])
def test_a_world_that_outgrows_memory_stops_at_a_whole_generation(backend, separable, monkeypatch, tmp_path):
    moves = [(10, 0, 0), (0, 10, 0), (0, 0, 10)]
    taps = [
        (1, 1, np.multiply(move, way).tolist(), 1, None, axis)[: 6 if separable else 4]
        for move, axis in zip(moves, "xyz", strict=True)
        for way in (-1, 0, 1)
    ]
    rule = make_rule(2, taps, separable=separable)
    world, plenty = (voxca.World(rule, 320, 1, name) for name in (backend, "cpu"))
    with monkeypatch.context() as patch:
        patch.setattr(open_device(backend), "memory", lambda: 16_000_000 - world.memory)
        with pytest.raises(
            voxca.VoxcaError, match=r"needs .* it stopped at generation \d+, and can be saved"
        ):
            world.step(100)
    assert 3 < world.generation < 100
    world.save(tmp_path / "kept.voxca")
    plenty.step(world.generation)
    assert np.array_equal(voxca.load(tmp_path / "kept.voxca", backend="cpu").types(), plenty.types())
    for each in (world, plenty):
        each.step(2)
    assert np.array_equal(world.types(), plenty.types())


@pytest.mark.parametrize("launches", [6, 7, 8, 10, 11])
def test_ctrl_c_between_two_kernels_leaves_a_whole_generation(backend, launches, monkeypatch):
    world, undisturbed = (voxca.World(steered_rule(5, 5), (38, 19, 35), 1, name) for name in (backend, "cpu"))
    for each in (world, undisturbed):
        set_state(each, np.random.default_rng(0).integers(0, 256, (5, 35, 19, 38), np.uint8))
        each.step(2)
    schedule = world.simulation.system.schedule
    script = [launch for sweep in schedule._prepared() * 2 for launch in sweep][:launches]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(schedule, "_prepared", lambda: [[*script, Mock(side_effect=KeyboardInterrupt)]])
        world.step(3)
    assert world.generation == 3
    world.step(2)
    undisturbed.step(3)
    assert np.array_equal(state_of(world), state_of(undisturbed))


@pytest.mark.parametrize("ending", ["tidy", "close", "drop"])
def test_a_pool_that_is_done_with_is_freed_at_once(ending):
    world = voxca.load("forest", (96, 80, 96), backend="cpu")
    world.step(5)
    pool = weakref.ref(world.simulation.system.layers.pool.shards[0].data)
    gc.disable()
    try:
        if ending == "tidy":
            world.simulation.system.schedule.tidy()
        elif ending == "close":
            world.close()
        else:
            del world
        assert pool() is None
    finally:
        gc.enable()


def test_a_small_plain_rule_is_computed_a_brick_at_a_time(gpu, monkeypatch):
    """From packed pages and then from loose ones, in a pool of two buffers."""
    monkeypatch.setattr(gpu, "max_buffer", 280 * 4096)
    monkeypatch.setattr(gpu, "max_buffers", 9)
    taps = [(1, 1, HERE, 1), (2, 2, HERE, 1), (3, 1, (10, 0, -2), 0.3), (3, 2, (-9, 1, 0), 7.5)]
    world, rng = (
        voxca.World(make_rule(4, taps, bias={0: 2}), (50, 21, 35), 1, gpu.name),
        np.random.default_rng(1),
    )
    set_state(world, 9 * rng.integers(0, 2, (4, 35, 21, 50), np.uint8))
    world.step(3)
    system = world.simulation.system
    system.schedule.tidy()
    assert (system.layers.slots()[:, 2:4, 1] > 0).all()
    taps += [(3, 3, (0, -1, z), 0.2) for z in (-1, 0, 1, 3)]
    world.set_rule(
        make_rule(4, [(write, read, offset, 0.9 * weight) for write, read, offset, weight in taps])
    )
    world.simulation.dispatch = "fused"  # or else an edited rule would not wait for a compile
    state = state_of(world)
    for _ in range(4):
        world.step()
        state = reference.step(state, world.rule, 1)
        assert np.array_equal(state_of(world), state)
    assert system.takes_bricks
    assert len(system.layers.pool.shards) > 1


def test_a_whole_array_that_memory_cannot_hold_is_refused_and_a_box_is_given(monkeypatch):
    world = voxca.load("oak", 1024, backend="cpu")
    world.step(10)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: Mock(available=10**9))
    with pytest.raises(voxca.VoxcaError, match=r"with no box.* needs 1\.1 GB"):
        world.types()
    with pytest.raises(voxca.VoxcaError, match="all the fields needs"):
        world.fields()
    assert world.types(world.bounds()).any()
