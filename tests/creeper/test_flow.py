import itertools

import numpy as np
import pytest

import voxca
from tests.creeper.maps import empty_map, fluid, pieces, set_map
from voxca.automata.creeper.words import FLUID_MASK, FULL


def reference(ground, amount, rate):
    """Each cell gives to its lower neighbours. Past an edge lies a mirror image of the map."""
    height, spare = (np.pad(np.floor(a * rate), 1, "edge") for a in (ground * FULL + amount, amount))
    rows, columns = amount.shape
    own = np.s_[1:-1, 1:-1]
    for z, x in itertools.product(range(3), repeat=2):
        other = np.s_[z : z + rows, x : x + columns]
        given = np.minimum(np.maximum(height[own] - height[other], 0), spare[own])
        taken = np.minimum(np.maximum(height[other] - height[own], 0), spare[other])
        amount = amount + taken - given
    return amount


@pytest.mark.parametrize("shape", [(70, 131), (1, 9), (17, 1), (1, 1)])
@pytest.mark.parametrize("rate", [1 / 8, 37 / 1024])
def test_flow_matches_the_reference(backend, shape, rate):
    random = np.random.default_rng(3)
    ground = random.integers(0, 6, shape)
    amount = random.integers(0, 5 * FULL, shape) * random.integers(0, 2, shape)
    world = empty_map(*shape[::-1], backend, rate=rate, substeps=3)
    set_map(world, terrain=ground, creeper=amount)
    world.step(4)
    for _ in range(12):
        amount = reference(ground, amount, rate)
    assert np.array_equal(fluid(world), amount)


def test_the_total_is_exact_over_10000_steps(backend):
    world = voxca.load("creeper", (61, 47), backend=backend)
    start = int(fluid(world).sum())
    world.step(10_000)
    account = pieces(world)
    assert account["emitted"] > 0
    assert account["shot"] > 0
    assert fluid(world).sum() == start + account["emitted"] - account["shot"]
    assert world.totals()["creeper"] == fluid(world).sum() / FULL


def test_no_cell_is_negative_or_overflows_at_the_highest_rate(backend):
    random = np.random.default_rng(4)
    ground = random.choice([0, 1, 255], (33, 35))
    amount = np.minimum(
        random.choice([0, 1, 7, 8, 9, FULL, FLUID_MASK], (33, 35)), FLUID_MASK - ground * FULL
    )
    world = empty_map(35, 33, backend, rate=1 / 8)
    set_map(world, terrain=ground, creeper=amount)
    for _ in range(40):
        world.step()
        fields = world.fields()
        # A cell that went out of range would carry into its terrain.
        assert np.array_equal(fields["terrain"][:, 0], ground)
        assert fields["creeper"].min() >= 0
        assert fields["creeper"].sum() == amount.sum()
        world.set_fields(fields)


def test_the_spread_on_flat_ground_has_the_symmetry_of_a_square(backend):
    world = empty_map(41, 41, backend, rate=0.11)
    world.set_fields({"creeper": np.pad([[[3000 * FULL + 1]]], ((20, 20), (0, 0), (20, 20)))})
    world.step(150)
    spread = fluid(world)
    assert spread[0, 0] > 0
    assert np.array_equal(spread, spread.T)
    assert np.array_equal(spread, np.rot90(spread))


def test_fluid_pools_behind_a_wall_until_it_overtops_it(backend):
    world = empty_map(21, 9, backend, height=5)
    world.paint("wall", (10, 0, 0), (10, 0, 8))  # four cells above the ground
    for poured in range(1, 7):
        world.paint("pour", (0, 0, 0), (9, 0, 8), shape="box")
        world.step(1000)
        behind, beyond = fluid(world)[:, :10], fluid(world)[:, 11:]
        assert behind / FULL == pytest.approx(min(poured, 4), abs=0.02)
        assert beyond.any() == (poured > 4)


def test_a_rate_above_an_eighth_is_refused():
    with pytest.raises(voxca.VoxcaError, match=r"rate: 0\.126 is above 1/8, which is unstable.*substeps"):
        empty_map(4, 4, rate=0.126)


@pytest.mark.parametrize("amount", [-1, FLUID_MASK])
def test_fluid_out_of_range_is_refused(amount):
    world = empty_map(4, 4)
    with pytest.raises(voxca.VoxcaError, match="out of range"):
        set_map(world, creeper=np.full((4, 4), amount))
    assert not fluid(world).any()
