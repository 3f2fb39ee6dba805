"""The river: its pressure solve against a scalar Gauss-Seidel loop, and whole steps."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import voxca
from benchmarks.harness import Row, seconds
from voxca.automata.river.cells import Cell, is_flowing, is_open, is_solid
from voxca.automata.river.cpu import CpuEngine
from voxca.automata.river.engine import Grid
from voxca.automata.river.solver import Couplings, Solver
from voxca.compute import jit
from voxca.compute.device import Device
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
    """Both start from zero, on systems taken from the running river, and stop at the same largest residual."""
    world = voxca.load("river", size=(256, 256), backend="cpu")
    world.step(400)
    before = world.fields()
    world.step()
    grid, tolerance = Grid(256, 256), world.rule.tolerance
    cells = grid.padded(before["cells"][:, 0], Cell.BANK)
    pressure = world.fields()["pressure"]
    cases = {"a step's change in pressure": pressure - before["pressure"]}
    if not quick:
        cases["the whole pressure"] = pressure

    unknown, wet = is_flowing(cells), ~is_solid(cells)
    solver = Solver(CpuEngine(), grid)
    solver.prepare(Couplings.between(unknown, is_open(cells)))
    neighbours = np.maximum(_around(wet.astype(np.float32)), 1)

    def residual(rhs: Array, x: Array) -> Array:
        return (rhs + _around(x) - neighbours * x) * unknown

    def ours(rhs: Array) -> None:
        solver.residual[:], solver.solution[:] = rhs, 0
        solver.solve(tolerance)

    def scalar(rhs: Array, sweeps: int) -> None:
        _gauss_seidel(np.zeros_like(rhs), rhs, unknown, 1 / neighbours, sweeps)

    for name, answer in cases.items():
        rhs = -residual(0 * neighbours, grid.padded(answer[:, 0]) * unknown)
        fast = seconds(partial(ours, rhs), repeats=21)
        reached = np.abs(residual(rhs, solver.solution)).max()
        # The sweeps are counted beforehand, so that the baseline's time includes no checks.
        x, left = np.zeros_like(rhs), [np.abs(rhs).max()]
        while left[-1] > reached:
            _gauss_seidel(x, rhs, unknown, 1 / neighbours, 1)
            left.append(np.abs(residual(rhs, x)).max())
        sweeps, enough = len(left) - 1, np.argmax(np.array(left) <= max(tolerance, reached))
        slow = seconds(partial(scalar, rhs, sweeps), repeats=3)
        note = (
            f"{fast * 1e3:.2f} ms against {sweeps} sweeps, to {reached:.1e}; "
            f"{slow / fast * enough / sweeps:.1f}x if the sweeps stop at the tolerance, {tolerance:g}"
        )
        yield Row(f"river 256x256, {name}, against Gauss-Seidel", "cpu", slow / fast, "x", note)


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
