"""The river: whole steps, and its pressure solve against SciPy's direct solver and Gauss-Seidel."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

import voxca
from benchmarks.harness import Row, floor_ms, seconds
from voxca.automata.river.cells import CellKind, is_flowing, is_open, is_solid
from voxca.automata.river.water.grid import PaddedGrid
from voxca.automata.river.water.launcher import Launcher
from voxca.automata.river.water.solver import Couplings, Solver
from voxca.compute import jit
from voxca.compute.backends import open_device
from voxca.compute.device import Device
from voxca.compute.scope import Scope
from voxca.core.grid import Array, size_text


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        usual = (512, 320) if device.hardware or device.name == "cpu" else (256, 160)
        for size in (usual, (1024, 1024)) if device.hardware and not quick else (usual,):
            with closing(voxca.load("river", size, backend=device.name)) as world:
                world.step(
                    30 if quick else 500 if device.hardware else 200
                )  # eddies make the solver work harder
                yield _step(world, device)
                if device.name == "cpu":
                    yield from _solves(world, quick)


def _step(world: voxca.World, device: Device) -> Row:
    """Its floor is the cost of its launches and of its waits for a result, which the CPU does not have."""
    batch = 20 if device.hardware else 3
    taken = seconds(lambda: world.step(batch), device) / batch
    flow, rounds = world.simulation.flow, 0
    for _ in range(batch):
        world.step()
        rounds += flow.rounds / batch
    # Five kernels move the water. Each round of the solver is a V-cycle and two kernels that report.
    floor = floor_ms(device, 0, 5 + rounds * (len(flow.solver.cycle) + 2), 1 + 2 * rounds)
    work = f"river, a whole step at {size_text(world.size[::2])}"
    return Row(work, device.name, 1e3 * taken, "ms", f"{rounds:.1f} rounds of the solver", floor or None)


def _solves(world: voxca.World, quick: bool) -> Iterator[Row]:
    """Every solver gets the system that a step poses: the change in pressure since the step before."""
    changes = []
    for _ in range(2 if quick else 5):
        before = world.fields()["pressure"]
        world.step()
        changes.append((world.fields()["pressure"] - before)[:, 0])
        world.step(10)
    ours, direct, swept = np.mean(
        list(_race(world.fields()["cells"][:, 0], changes, world.rule.tolerance)), axis=0
    )
    yield Row("river, the pressure solve alone", "cpu", 1e3 * ours, "ms")
    yield Row("the same, against SciPy's LU, factorised beforehand", "cpu", direct / ours, "x")
    yield Row("the same, against Gauss-Seidel to the same tolerance", "cpu", swept / ours, "x")


def _race(cells: Array, answers: list[Array], tolerance: float) -> Iterator[tuple[float, float, float]]:
    """For each answer, the seconds that our solver, the LU factors and Gauss-Seidel take to find it."""
    grid = PaddedGrid.holding(*cells.shape[::-1])
    cells = grid.padded(cells, CellKind.BANK)
    unknown, neighbours = is_flowing(cells), np.maximum(_around(~is_solid(cells) * np.float32(1)), 1)
    reciprocal = 1 / neighbours

    def product(x: Array) -> Array:
        return (neighbours * x - _around(x)) * unknown

    solver = Solver(Launcher(Scope(open_device("cpu"), "a solver")), grid)
    solver.prepare(Couplings.between(unknown, is_open(cells)))
    chains = (sparse.eye(side, k=1) + sparse.eye(side, k=-1) for side in cells.shape[::-1])
    matrix = (sparse.diags(neighbours.ravel()) - sparse.kronsum(*chains)).tocsr()
    factors = splu(matrix[unknown.ravel()][:, unknown.ravel()].astype(np.float32).tocsc(), "MMD_AT_PLUS_A")

    def times(rhs: Array) -> tuple[float, float, float]:
        def solve() -> None:
            solver.residual.write(rhs)
            solver.solution.clear()
            solver.solve(tolerance)

        # The sweeps are counted beforehand, so that the baseline's time includes no checks.
        x, sweeps, listed = np.zeros_like(rhs), 0, rhs[unknown]
        while np.abs(rhs - product(x)).max() > tolerance:
            _gauss_seidel(x, rhs, unknown, reciprocal, 1)
            sweeps += 1
        return (
            seconds(solve),
            seconds(lambda: factors.solve(listed)),
            seconds(lambda: _gauss_seidel(np.zeros_like(rhs), rhs, unknown, reciprocal, sweeps), repeats=3),
        )

    return (times(product(grid.padded(answer) * unknown)) for answer in answers)


def _around(x: Array) -> Array:
    return sum(np.roll(x, shift, axis) for shift in (-1, 1) for axis in (0, 1))


@jit.serial
def _gauss_seidel(x: Array, rhs: Array, unknown: Array, reciprocal: Array, sweeps: int) -> None:
    for _ in range(sweeps):
        for row in range(1, x.shape[0] - 1):
            for column in range(1, x.shape[1] - 1):
                if unknown[row, column]:
                    around = x[row, column - 1] + x[row, column + 1] + x[row - 1, column] + x[row + 1, column]
                    x[row, column] = (rhs[row, column] + around) * reciprocal[row, column]
