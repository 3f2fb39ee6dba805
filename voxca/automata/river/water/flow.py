"""The moving water: its fields on a back end, and the step of stable fluids on a staggered grid."""

import math

import numpy as np

from voxca.automata.heightmap.columns import Footprint
from voxca.automata.river.cells import CellKind, is_flowing, is_open
from voxca.automata.river.rule import RiverRule
from voxca.automata.river.water import boundary
from voxca.automata.river.water.boundary import X, Z
from voxca.automata.river.water.grid import PAD, PaddedGrid
from voxca.automata.river.water.launcher import Launcher
from voxca.automata.river.water.solver import Couplings, Solver
from voxca.compute.hashing import hash_pair
from voxca.compute.scope import Scope
from voxca.core.grid import Array

CARRIED = ("u", "v", "dye", "foam")
STATE = (*CARRIED, "pressure")
_WEIGHTS = {
    **dict.fromkeys(("gate_x", "gate_z", "supply", "head", "ink"), np.float32),
    **dict.fromkeys(("cells", "friction"), np.int32),
}
"""What the kernels need to know of the map. `boundary` describes each."""
_PASS_VISCOSITY = 0.2
"""The most that one pass of diffusion applies. Past 0.25 it would be unstable."""
_IMBALANCE, _LEAST_IMBALANCE = 0.005, 0.002
"""How far the flow out may differ from the flow in: as a share, or if it is more, in cells a step."""


class Flow:
    def __init__(self, scope: Scope, width: int, depth: int) -> None:
        self._launcher, self._width, self._depth = Launcher(scope), width, depth
        self.grid = grid = PaddedGrid.holding(width, depth)
        self.state = {name: self._launcher.zeros(grid.shape) for name in STATE}
        self._spare = {name: self._launcher.zeros(grid.shape) for name in CARRIED}
        self._weights = {name: self._launcher.zeros(grid.shape, dtype) for name, dtype in _WEIGHTS.items()}
        self.solver = Solver(self._launcher, grid)
        self.rounds = 0
        """Of the solver, in the last step."""

    @staticmethod
    def nbytes(grid: PaddedGrid) -> int:
        return (len(STATE) + len(CARRIED) + len(_WEIGHTS)) * grid.nbytes + Solver.nbytes(grid)

    def read(self, name: str) -> Array:
        """A copy of a field, without padding."""
        return self.state[name].peek(PAD + self._depth)[PAD:, PAD : PAD + self._width].copy()

    def write(self, name: str, values: Array) -> None:
        self.state[name].write(self.grid.padded(values))

    def blend(self, name: str, cells: Footprint, value: Array | float, share: Array) -> None:
        """Moves some cells of a field towards a value, each by its own share of the way."""
        field, stride = self.state[name].flat(), self.grid.shape[X]
        numbers = cells.numbers(stride) + PAD * (stride + 1)
        field.put(numbers, field.take(numbers) * (1 - share) + value * share)

    def prepare(self, cells: Array, terrain: Array) -> None:
        """Takes a new map."""
        weights = self._weights
        weights["ink"].write(self.grid.padded(boundary.ink(cells)))
        cells = self.grid.padded(cells, CellKind.BANK)
        weights["cells"].write(cells)
        weights["gate_x"].write(boundary.gates(cells, X))
        weights["gate_z"].write(boundary.gates(cells, Z))
        weights["friction"].write(boundary.friction(cells))
        weights["supply"].write(boundary.supply(cells))
        weights["head"].write(self.grid.padded(terrain) * is_open(cells))
        self.solver.prepare(Couplings.between(is_flowing(cells), is_open(cells)))

    def run_up(self, rule: RiverRule, levels: Array) -> None:
        """Sets still water moving, as the scene asks. `levels` are the heights of the sources and sinks."""
        steps = max(rule.scene.run_up, 1)
        # One step of gravity that is `steps` times as strong stands in for all of them.
        stronger = rule.model_copy(update={"gravity": rule.gravity * steps, "viscosity": 0.0})
        self.project(stronger)  # sets the pressure at the sources and sinks
        if rule.scene.run_up and levels.size:
            self._diffuse(stronger)
            self.project(stronger)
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
        solver = self.solver
        shared = {"change": solver.solution} | self._pick("cells", "u", "v")
        reports = self._launcher.reports(
            "diverge",
            self.grid,
            residual=solver.residual,
            rate=rule.spring_rate,
            **shared,
            **self._pick("supply"),
        )
        # When little flows, residuals that are each in tolerance can still add up to much of that flow.
        throughflow = float(reports[:, 0].sum()) / 2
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
                **self._pick("pressure", "gate_x", "gate_z", "friction"),
            )

    def _carry(self, rule: RiverRule, seed: int, generation: int) -> None:
        self._rewrite(
            "carry",
            ("dye", "foam"),
            inflow=rule.dye,
            lasting=1 - rule.fade,
            froth=rule.foam,
            salt=hash_pair(seed, generation % 2**32),
            **self._pick("cells", "u", "v", "ink"),
        )

    def _pick(self, *names: str) -> dict[str, object]:
        return {name: self.state[name] if name in self.state else self._weights[name] for name in names}

    def _run(self, kernel: str, **arguments: object) -> None:
        self._launcher.run(kernel, self.grid, **arguments)

    def _rewrite(self, kernel: str, names: tuple[str, ...], **arguments: object) -> None:
        """Runs a kernel that reads some fields and writes a `new_` copy of each."""
        targets = {f"new_{name}": self._spare[name] for name in names}
        self._run(kernel, **self._pick(*names), **targets, **arguments)
        for name in names:
            self.state[name], self._spare[name] = self._spare[name], self.state[name]
