import numpy as np
import pytest

import voxca
from voxca import sources
from voxca.world import World


def ball(size, backend, **changes):
    return World(sources.read_preset("ball").edited(**changes), size, backend=backend)


def test_with_no_ripple_it_is_a_sphere(backend):
    z, y, x = np.ogrid[:45, :40, :71]
    inside = (x - 35) ** 2 + (y - 19.5) ** 2 + (z - 22) ** 2 <= 16**2
    assert np.array_equal(ball((71, 40, 45), backend, radius=0.4, ripple=0).types() > 0, inside)


@pytest.mark.parametrize("size", [(1, 1, 1), (97, 70, 81), (130, 67, 1), (2, 3, 50)])
def test_every_back_end_makes_the_same_cells_however_it_steps(backend, size):
    stepped, direct = ball(size, backend, ripple=0.2), ball(size, "cpu", ripple=0.2)
    for count in (1, 1, 13, 40):
        stepped.step(count)
    direct.step(55)
    assert np.array_equal(stepped.types(), direct.types())


def test_a_step_marks_the_bricks_that_change_and_few_others(backend):
    world = ball(144, backend)
    volume, before = world.simulation.view(False).types, world.types()
    seen = volume.version
    world.step(2)
    changed = (world.types() != before).reshape(9, 16, 9, 16, 9, 16).any(axis=(1, 3, 5))
    marked = volume.changed_since(seen)
    assert marked[changed].all()
    assert 0 < marked.sum() < 1.2 * changed.sum()


def test_its_generation_is_its_state_until_it_is_given_cells():
    world = voxca.load("ball", 30, backend="cpu")
    world.step(7)
    made, snapshot = world.types(), world.snapshot()
    assert not snapshot.fields
    world.set_types(np.ones_like(made))
    world.set_backend("gl")
    assert (world.types() == 1).all()
    world.restore(snapshot)
    assert np.array_equal(world.types(), made)
    world.set_rule(world.rule.edited(radius=0.2))
    assert 0 < np.count_nonzero(world.types()) < np.count_nonzero(made) / 5
