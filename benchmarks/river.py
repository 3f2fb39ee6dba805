"""The river: its pressure solve against a scalar Gauss-Seidel loop, and whole steps."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import voxca
from benchmarks.harness import Row, seconds
from voxca.automata.river.cells import Cell, is_flowing, is_open, is_solid
from voxca.automata.river.water.grid import PaddedGrid
from voxca.automata.river.water.launcher import Launcher
from voxca.automata.river.water.solver import Couplings, Solver
from voxca.compute import jit
from voxca.compute.backends import open_device
from voxca.compute.device import Device
from voxca.compute.scope import Scope
from voxca.core.grid import Array


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    for device in devices:
        if device.name == "cpu":
            yield from _solves(quick)
        full = device.hardware or (device.name == "cpu" and not quick)
        for side in (256, 1024) if full else (256,):
            yield _step(device, side, quick)


def _step(device: Device, side: int, quick: bool) -> Row:
    """Timed once the eddies have formed, since they make the solver work harder."""
    world = voxca.load("river", size=(side, side), backend=device.name)
    world.step(1000 if device.hardware else 30 if quick else 200)
    batch = 50 if device.hardware else 3
    taken = seconds(partial(world.step, batch), device) / batch
    note = world.simulation.status()
    world.close()
    return Row(f"river, a whole step at {side}x{side}", device.name, taken * 1e3, "ms", note)


def _solves(quick: bool) -> Iterator[Row]:
    """The systems come from the running river: as a textbook step poses them, and as ours does."""
    world = voxca.load("river", size=(256, 256), backend="cpu")
    changes = []
    world.step(400)
    for _ in range(2 if quick else 10):
        before = world.fields()["pressure"]
        world.step()
        changes.append(world.fields()["pressure"] - before)
        world.step(40)
    fields, tolerance = world.fields(), world.rule.tolerance
    for name, answers in (("from nothing", [fields["pressure"]]), ("warm-started", changes)):
        races = [_race(fields["cells"][:, 0], answer[:, 0], tolerance) for answer in answers]
        fast, slow, sweeps, enough = np.mean(races, axis=0)
        note = (
            f"{fast * 1e3:.2f} ms against {sweeps:.0f} sweeps; "
            f"{slow / fast * enough / sweeps:.1f}x if the sweeps stop at {tolerance:g}"
        )
        yield Row(f"river solve at 256x256, {name}, against Gauss-Seidel", "cpu", slow / fast, "x", note)


def _race(cells: Array, answer: Array, tolerance: float) -> tuple[float, float, int, int]:
    """The solver's time; then Gauss-Seidel's time and sweeps to the same largest residual, and its sweeps
    to the tolerance."""
    grid = PaddedGrid.holding(*cells.shape[::-1])
    cells = grid.padded(cells, Cell.BANK)
    unknown, neighbours = is_flowing(cells), np.maximum(_around(~is_solid(cells) * np.float32(1)), 1)
    reciprocal = 1 / neighbours

    def product(x: Array) -> Array:
        return (neighbours * x - _around(x)) * unknown

    rhs = product(grid.padded(answer) * unknown)
    solver = Solver(Launcher(Scope(open_device("cpu"), "a solver")), grid)
    solver.prepare(Couplings.between(unknown, is_open(cells)))

    def solve() -> None:
        solver.residual.data[:], solver.solution.data[:] = rhs, 0
        solver.solve(tolerance)

    fast = seconds(solve, repeats=21)
    reached = np.abs(rhs - product(solver.solution.data)).max()
    # The sweeps are counted beforehand, so that the baseline's time includes no checks.
    x, left = np.zeros_like(rhs), [np.abs(rhs).max()]
    while left[-1] > reached:
        _gauss_seidel(x, rhs, unknown, reciprocal, 1)
        left.append(np.abs(rhs - product(x)).max())
    sweeps = len(left) - 1
    slow = seconds(lambda: _gauss_seidel(np.zeros_like(rhs), rhs, unknown, reciprocal, sweeps), repeats=3)
    return fast, slow, sweeps, int(np.argmax(np.array(left) <= max(tolerance, reached)))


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
