"""The moving water: its fields on a back end, and the step of stable fluids on a staggered grid."""

import math

import numpy as np

from voxca.automata.river import boundary
from voxca.automata.river.boundary import X, Z
from voxca.automata.river.cells import Cell, is_flowing, is_open
from voxca.automata.river.engine import PAD, Engine, Grid
from voxca.automata.river.rule import RiverRule
from voxca.automata.river.solver import Couplings, Solver
from voxca.compute.hashing import hash_pair
from voxca.core.grid import Array

CARRIED = ("u", "v", "dye", "foam")
STATE = (*CARRIED, "pressure")
_WEIGHTS = ("gate_x", "gate_z", "grip_x", "grip_z", "sliders", "supply", "head", "ink")
_PASS_VISCOSITY = 0.2
"""The most that one pass of diffusion applies. Past 0.25 it would be unstable."""
_IMBALANCE, _LEAST_IMBALANCE = 0.005, 0.002
"""How far the flow out may differ from the flow in: as a share, or if it is more, in cells a step."""


class Flow:
    def __init__(self, engine: Engine, width: int, depth: int) -> None:
        self._engine, self._width, self._depth = engine, width, depth
        self.grid = grid = Grid.holding(width, depth)
        self.state = {name: engine.zeros(grid.shape) for name in STATE}
        self._spare = {name: engine.zeros(grid.shape) for name in CARRIED}
        self._weights = {name: engine.zeros(grid.shape) for name in _WEIGHTS}
        self._cells = engine.zeros(grid.shape, np.int32)
        self._solver = Solver(engine, grid)
        self.rounds = 0
        """Of the solver, in the last step."""

    def read(self, name: str, rows: slice = slice(None)) -> Array:
        """A copy of some rows of a field, without padding."""
        first, last, _ = rows.indices(self._depth)
        return self._engine.read(self.state[name], first + PAD, last + PAD)[:, PAD : PAD + self._width].copy()

    def write(self, name: str, rows: Array, first: int = 0) -> None:
        padded = np.pad(rows, ((0, 0), (PAD, self.grid.shape[X] - PAD - self._width)))
        self._engine.write(self.state[name], padded, first + PAD)

    def prepare(self, cells: Array, terrain: Array) -> None:
        """Takes a new map."""
        ink = boundary.ink(cells)
        cells = self.grid.padded(cells, Cell.BANK)
        weights = {
            "gate_x": boundary.gates(cells, X),
            "gate_z": boundary.gates(cells, Z),
            "grip_x": boundary.grip(cells, X),
            "grip_z": boundary.grip(cells, Z),
            "sliders": boundary.sliders_alongside(cells),
            "supply": boundary.supply(cells),
            "head": self.grid.padded(terrain) * is_open(cells),
            "ink": self.grid.padded(ink),
        }
        for name, values in weights.items():
            self._engine.write(self._weights[name], values)
        self._engine.write(self._cells, cells)
        self._solver.prepare(Couplings.between(is_flowing(cells), is_open(cells)))

    def launch(self, rule: RiverRule, levels: Array) -> None:
        """Gives still water the scene's run-up. `levels` are the heights of the sources and sinks."""
        steps = max(rule.scene.run_up, 1)
        shove = rule.model_copy(update={"gravity": rule.gravity * steps, "viscosity": 0.0})
        self.project(shove)  # sets the pressure at the sources and sinks
        if rule.scene.run_up and levels.size:
            self._diffuse(shove)
            self.project(shove)
            u, v = self.read("u"), self.read("v")
            # Down a short channel the run-up would give more speed than the whole fall can.
            limit = math.sqrt(rule.gravity * np.ptp(levels))
            scale = min(limit / max(np.hypot(u, v).max(), 1e-9), 1)
            self.write("u", u * scale)
            self.write("v", v * scale)
        self.write("pressure", self.read("pressure") / steps)

    def step(self, rule: RiverRule, seed: int, generation: int) -> None:
        self._advect(rule)
        self._diffuse(rule)
        self.project(rule)
        self._carry(rule, seed, generation)

    def project(self, rule: RiverRule) -> None:
        """Removes the divergence, and adds the pressure that does so to the last step's."""
        solver = self._solver
        shared = {"cells": self._cells, "change": solver.solution} | self._pick("u", "v")
        parts = self._engine.reduce(
            "diverge",
            self.grid,
            residual=solver.residual,
            rate=rule.spring_rate,
            **shared,
            **self._pick("supply"),
        )
        # Residuals that are each small can still add up to much of a trickle.
        throughflow = float(parts[:, 0].sum()) / 2
        net_tolerance = max(_IMBALANCE * throughflow, _LEAST_IMBALANCE) if throughflow else math.inf
        self.rounds = solver.solve(rule.tolerance, net_tolerance)
        self._run(
            "correct", gravity=rule.gravity, **shared, **self._pick("pressure", "head", "gate_x", "gate_z")
        )

    def _advect(self, rule: RiverRule) -> None:
        self._rewrite("advect", ("u", "v"), drag=rule.drag, **self._pick("gate_x", "gate_z"))

    def _diffuse(self, rule: RiverRule) -> None:
        """Also applies the last step's pressure, so that the solver need find only the change in it."""
        passes = max(math.ceil(rule.viscosity / _PASS_VISCOSITY), 1)
        for _ in range(passes):
            self._rewrite(
                "diffuse",
                ("u", "v"),
                viscosity=rule.viscosity / passes,
                share=1 / passes,
                slider_speed=rule.slider_speed,
                **self._pick("pressure", "gate_x", "gate_z", "grip_x", "grip_z", "sliders"),
            )

    def _carry(self, rule: RiverRule, seed: int, generation: int) -> None:
        self._rewrite(
            "carry",
            ("dye", "foam"),
            cells=self._cells,
            inflow=rule.dye,
            lasting=1 - rule.fade,
            froth=rule.foam,
            salt=hash_pair(seed, generation % 2**32),
            **self._pick("u", "v", "ink"),
        )

    def _pick(self, *names: str) -> dict[str, object]:
        return {name: self.state[name] if name in self.state else self._weights[name] for name in names}

    def _run(self, kernel: str, **arguments: object) -> None:
        self._engine.run(kernel, self.grid, **arguments)

    def _rewrite(self, kernel: str, names: tuple[str, ...], **arguments: object) -> None:
        """Runs a kernel that reads some fields and writes a `new_` copy of each."""
        targets = {f"new_{name}": self._spare[name] for name in names}
        self._run(kernel, **self._pick(*names), **targets, **arguments)
        for name in names:
            self.state[name], self._spare[name] = self._spare[name], self.state[name]
