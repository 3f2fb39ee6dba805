import numpy as np
import pytest

from tests.river.worlds import maps, river


def busy_river(backend):
    """Every kind of cell, on an odd size."""
    world = river(size=(83, 20, 51), backend=backend, viscosity=0.25, foam=3)
    for tool, x in (("spring", 8), ("slider", 30), ("source", 45), ("sink", 60), ("drain", 72)):
        column = maps(world)["cells"][:, x]
        world.paint(tool, (x, 0, np.argmax(column != column[0]) + 2), radius=1.5)
    world.paint("dye", (0, 0, 25), (82, 0, 25), radius=5)
    world.paint("stir", (40, 0, 25), radius=20)
    return world


def test_back_ends_agree_for_100_steps(gpu):
    cpu, other = busy_river("cpu"), busy_river(gpu.name)
    cpu.step(100)
    other.step(100)
    expected, found = maps(cpu), maps(other)
    assert np.abs(expected["u"]).max() > 0.3
    for name in expected:
        assert np.abs(found[name] - expected[name].astype(float)).max() < 0.01, name


@pytest.mark.parametrize("overlay", [None, "speed", "vorticity", "pressure"])
def test_back_ends_draw_the_same_state_alike(gpu, overlay):
    world = busy_river("cpu")
    world.step(30)

    def drawn():
        views = [world.simulation.view(flat, overlay) for flat in (True, False)]
        return [volume.read().astype(int) for view in views for volume in (view.types, view.shade)]

    expected = drawn()
    world.set_backend(gpu.name)
    for found, wanted in zip(drawn(), expected, strict=True):
        assert np.abs(found - wanted).max() <= 1 and np.mean(found != wanted) < 0.01


def test_a_snapshot_resumes_exactly_however_steps_are_batched(backend):
    world = busy_river(backend)
    world.step(4)
    snapshot = world.snapshot()
    world.step(6)
    resumed = river(size=(20, 20), backend=backend)
    resumed.restore(snapshot)
    for count in (1, 0, 5):
        resumed.step(count)
    assert resumed.generation == 10
    for name, array in world.fields().items():
        assert np.array_equal(resumed.fields()[name], array), name
    world.close()
    world.close()
