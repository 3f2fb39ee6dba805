import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage, sparse
from scipy.sparse.linalg import spsolve

from voxca.automata.river.water.boundary import regions
from voxca.automata.river.water.grid import PaddedGrid
from voxca.automata.river.water.launcher import Launcher
from voxca.automata.river.water.solver import Couplings, Solver
from voxca.compute.backends import open_device
from voxca.compute.scope import Scope


def solve(backend, unknown, fixed, rhs, tolerance):
    device = open_device(backend)
    device.activate()
    depth, width = rhs.shape
    grid = PaddedGrid.holding(width, depth)
    with Scope(device, "a solver") as scope:
        solver = Solver(Launcher(scope), grid)
        solver.prepare(Couplings.between(grid.padded(unknown), grid.padded(fixed)))
        solver.residual.write(grid.padded(rhs * unknown))
        rounds = solver.solve(tolerance)
        return solver.solution.read(2, 2 + depth)[:, 2 : 2 + width], rounds


def reference(unknown, fixed, rhs):
    depth, width = rhs.shape
    chain = [sparse.eye(n, k=1) + sparse.eye(n, k=-1) for n in (width, depth)]
    adjacent = sparse.kronsum(*chain, format="csr")
    laplacian = (sparse.diags(adjacent @ (unknown | fixed).ravel()) - adjacent).tocsr()
    solution = np.zeros(rhs.shape)
    solution[unknown] = spsolve(laplacian[unknown.ravel()][:, unknown.ravel()], rhs[unknown])
    return solution


def test_a_maze_of_thin_banks_matches_a_direct_solve(backend):
    wet = np.ones((53, 75), bool)
    wet[6::12, :-4] = wet[12::12, 4:] = False
    fixed = np.zeros_like(wet)
    fixed[:5, 0] = True
    rhs = np.random.default_rng(0).normal(0, 0.1, wet.shape)
    solution, rounds = solve(backend, wet & ~fixed, fixed, rhs, 1e-6)
    expected = reference(wet & ~fixed, fixed, rhs)
    assert np.abs(solution - expected).max() < 1e-4 * np.abs(expected).max()
    assert rounds < 50


@pytest.mark.parametrize("shape", [(40, 40), (333, 211), (611, 500)])
def test_rounds_do_not_grow_with_the_grid(shape):
    """The largest is split among threads."""
    fixed = np.zeros(shape, bool)
    fixed[:, 0] = True
    rhs = np.random.default_rng(0).normal(0, 0.1, shape)
    solution, rounds = solve("cpu", ~fixed, fixed, rhs, 1e-4)
    assert rounds <= 5
    assert np.abs(rhs + ndimage.laplace(solution.astype(float)))[~fixed].max() < 2e-4


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=6, max_side=24), fill=None))
def test_regions_match_scipy(mask):
    mask = np.pad(mask, 1)
    expected, count = ndimage.label(mask)
    found = regions(mask)[mask]
    assert len(set(found)) == len(set(zip(found, expected[mask], strict=True))) == count
