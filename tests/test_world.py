"""The public interface, for every preset."""

import ast
import subprocess
import sys

import numpy as np
import pytest

import voxca
from voxca import VoxcaError


@pytest.mark.parametrize("size", [(1, 1, 1), (37, 18, 1), (19, 21, 17)])
@pytest.mark.parametrize("preset", voxca.presets())
def test_every_preset_loads_and_resumes_at_any_size(preset, size):
    if voxca.sources.read(preset).family == "landscape":  # it refuses a depth of 1
        size = (*size[:2], max(size[2], 2))
    world = voxca.load(preset, size, backend="cpu")
    world.step(3)
    types = world.types()
    assert (world.size, world.generation, types.shape, types.dtype) == (size, 3, size[::-1], np.uint8)
    assert tuple(world.totals()) == world.type_names

    resumed = voxca.World(world.snapshot(), backend="cpu")
    world.step(4)
    resumed.step(1)
    resumed.step(3)
    assert np.array_equal(resumed.types(), world.types())
    for name, field in world.fields().items():
        assert np.array_equal(resumed.fields()[name], field)

    world.set_types(types)
    assert np.array_equal(world.types(), types)


@pytest.mark.parametrize(
    ("preset", "size", "full"),
    [("oak", 20, (20, 20, 20)), ("sandbox", (30, 20), (30, 20, 1)), ("life", 20, (20, 20, 1))],
)
def test_short_sizes(preset, size, full):
    assert voxca.load(preset, size, backend="cpu").size == full


def test_two_numbers_are_x_and_z_for_a_map():
    assert voxca.load("creeper", (30, 20), backend="cpu").size[::2] == (30, 20)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w: voxca.load("oka"), "did you mean 'oak'"),
        (lambda w: voxca.load("oak", 0), "a side must be a whole number from 1"),
        (lambda w: voxca.load("oak", (8, 8, 8, 8)), "one, two or three numbers"),
        (lambda w: voxca.load("oak", 8, seed=-1), "the seed must be"),
        (lambda w: voxca.load("oak", 8, dispatch="fuse"), "did you mean 'fused'"),
        (lambda w: voxca.load("oak", 30000, backend="cpu"), "needs 105.5 GB"),
        (lambda w: w.step(-1), "number of steps"),
        (lambda w: w.step(1.5), "number of steps"),
        (lambda w: w.set_types(np.zeros((8, 9, 10))), r"needs \(10, 9, 8\)"),
        (lambda w: w.set_types(np.full((10, 9, 8), 9)), "type 9 does not exist"),
        (lambda w: w.set_fields({"barc": 0}), "did you mean 'bark'"),
        (lambda w: w.set_fields({"bark": np.full((10, 9, 8), 256)}), "do not fit uint8"),
        (lambda w: w.paint("leef", (0, 0, 0)), "did you mean 'leaf'"),
        (lambda w: w.paint("leaf", (0, 0)), "three numbers"),
        (lambda w: w.set_rule(voxca.load("life", 4, backend="cpu").rule), "cannot take a life rule"),
    ],
)
def test_a_mistake_names_its_cause_and_changes_nothing(mistake, message):
    world = voxca.load("oak", (8, 9, 10), backend="cpu")
    world.step(3)
    before = world.types()
    with pytest.raises(VoxcaError, match=message):
        mistake(world)
    assert world.generation == 3 and np.array_equal(world.types(), before)


def test_a_rule_with_another_channel_keeps_the_fields_that_it_shares():
    world = voxca.load("bush", 24, backend="cpu")
    world.step(10)
    before, data = world.fields(), world.rule.plain()
    renamed = str(data).replace("'leaf'", "'needle'")
    world.set_rule(world.rule.parse(ast.literal_eval(renamed)))
    assert world.generation == 10 and not world.fields()["needle"].any()
    assert before["bark"].any() and np.array_equal(world.fields()["bark"], before["bark"])


def test_a_closed_world_says_so(backend):
    world = voxca.load("life", 8, backend=backend)
    world.close()
    world.close()
    with pytest.raises(VoxcaError, match="has been closed"):
        world.step()


def test_importing_starts_no_compiler_and_opens_no_context():
    code = "import sys, voxca; print(sorted({'numba', 'moderngl', 'pyopencl'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
