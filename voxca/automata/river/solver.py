"""Solves for the pressure: conjugate gradients, preconditioned by a multigrid V-cycle.

Multigrid alone stalls where a coarse cell spans a thin bank; conjugate gradients mop up those few modes.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from voxca.automata.river.boundary import X, Z, after, before
from voxca.automata.river.engine import PAD, Engine, Grid
from voxca.core.grid import Array

DIRECT_CELLS = 320
"""A level with no more unknowns than this is solved outright, by its inverse matrix."""
MAX_ROUNDS = 200
_VECTOR = 32
_SHIFT = 1e-5
"""Added to the last level's diagonal, as a share of it: a closed pond's pressure has no natural zero."""


class Couplings(NamedTuple):
    """The matrix of one level, as padded arrays."""

    link_x: Array
    link_z: Array
    leak: Array
    """The link from each cell to those of fixed pressure."""

    @classmethod
    def between(cls, unknown: Array, fixed: Array) -> "Couplings":
        count = fixed.view(np.uint8)
        leak = (before(count, X) + after(count, X) + before(count, Z) + after(count, Z)) * unknown
        links = (unknown & before(unknown, X), unknown & before(unknown, Z), leak)
        return cls(*(link.astype(np.float32) for link in links))

    def diagonal(self) -> Array:
        return self.link_x + after(self.link_x, X) + self.link_z + after(self.link_z, Z) + self.leak

    def coarser(self, grid: Grid, span: int) -> "Couplings":
        """Cells paired along both axes, into cells that are `span` of the finest across.

        Links add up and reach twice as far. A leak reaches from the centre to half a fine cell past the edge.
        """
        x, z, leak = (array[PAD:-PAD, PAD:-PAD] for array in self)
        leak = leak[::2] + leak[1::2]
        return Couplings(
            grid.padded((x[::2, ::2] + x[1::2, ::2]) / 2),
            grid.padded((z[::2, ::2] + z[::2, 1::2]) / 2),
            grid.padded((leak[:, ::2] + leak[:, 1::2]) * ((span / 2 + 1) / (span + 1))),
        )

    def inverse(self, places: Array) -> Array:
        """The inverse of the matrix over the cells at these flat indices."""
        matrix = np.diag(self.diagonal().ravel()[places].astype(np.float64) * (1 + _SHIFT))
        for link, stride in ((self.link_x, 1), (self.link_z, self.leak.shape[X])):
            weights = link.ravel()[places]
            own = np.flatnonzero(weights)
            other = np.searchsorted(places, places[own] - stride)
            matrix[own, other] = matrix[other, own] = -weights[own]
        return np.linalg.inv(matrix)


def _spans(unknown: Array) -> Array:
    """For each padded row, the first column and the length of a stretch that holds all of its unknowns.

    A stretch covers whole squares of four cells, and where there is room, a whole number of SIMD vectors.
    """
    pairs, width = unknown[::2] | unknown[1::2], unknown.shape[X]
    start, end = pairs.argmax(axis=X) // 2 * 2, width - pairs[:, ::-1].argmax(axis=X)
    length = np.minimum(-((start - end) // _VECTOR) * _VECTOR, width) * pairs.any(axis=X)
    spans = np.stack((np.minimum(start, width - length), length), axis=1)
    return np.pad(spans.repeat(2, axis=0), ((PAD, PAD), (0, 0)))


class _Level:
    def __init__(self, engine: Engine, grid: Grid) -> None:
        self.grid = grid
        self.residual, self.estimate = engine.zeros(grid.shape), engine.zeros(grid.shape)
        self.matrix = {name: engine.zeros(grid.shape) for name in ("link_x", "link_z", "reciprocal")}
        self.matrix["spans"] = engine.zeros((grid.shape[Z], 2), np.int32)


class Solver:
    """Fill `residual` with the right-hand side and zero `solution`; then call `solve`."""

    def __init__(self, engine: Engine, grid: Grid) -> None:
        self._engine, self._grid = engine, grid
        self._levels = [_Level(engine, grid)]
        while grid.width * grid.depth > DIRECT_CELLS:
            grid = grid.coarser()
            self._levels.append(_Level(engine, grid))
        self._used = self._levels
        self._inverse = engine.zeros((DIRECT_CELLS, DIRECT_CELLS))
        self._places = engine.zeros((DIRECT_CELLS, 1), np.int32)
        self._place_count = 0
        self.residual = self._levels[0].residual
        self.solution, self._leak, self._response, self._direction, self._effect = (
            engine.zeros(self._grid.shape) for _ in range(5)
        )

    def prepare(self, couplings: Couplings) -> None:
        write = self._engine.write
        write(self._leak, couplings.leak)
        for depth, level in enumerate(self._levels):
            if depth:
                couplings = couplings.coarser(level.grid, 2**depth)
            diagonal = couplings.diagonal()
            unknown = diagonal > 0
            write(level.matrix["link_x"], couplings.link_x)
            write(level.matrix["link_z"], couplings.link_z)
            write(level.matrix["reciprocal"], unknown / (diagonal + ~unknown))
            write(level.matrix["spans"], _spans(unknown[PAD:-PAD, PAD:-PAD]))
            write(level.estimate, np.zeros_like(diagonal))  # kernels may write only the unknowns
            if np.count_nonzero(unknown) <= DIRECT_CELLS:
                break
        self._used = self._levels[: depth + 1]
        places = np.flatnonzero(unknown)
        self._place_count = len(places)
        write(self._places, places[:, None])
        write(self._inverse, np.pad(couplings.inverse(places), (0, DIRECT_CELLS - len(places))))

    def solve(self, tolerance: float, net_tolerance: float = np.inf) -> int:
        """Improves `solution` until each residual, and their sum, is in tolerance. Returns the rounds."""
        top = self._levels[0]
        links = {name: top.matrix[name] for name in ("link_x", "link_z")}
        shared = {
            "residual": self.residual,
            "estimate": top.estimate,
            "response": self._response,
            "effect": self._effect,
            "spans": top.matrix["spans"],
        }
        curvature = np.inf  # of the last direction; the first has none to be conjugate to
        for rounds in range(1, MAX_ROUNDS + 1):
            self._cycle()
            parts = self._engine.reduce("measure", self._grid, leak=self._leak, **links, **shared)
            slope, energy, overlap = parts.sum(axis=0, dtype=np.float64)[:3].tolist()
            keep = -overlap / curvature
            curvature = energy + keep * overlap
            if curvature < 1e-30:  # nothing is left that float32 can resolve
                return rounds
            parts = self._engine.reduce(
                "descend",
                self._grid,
                direction=self._direction,
                solution=self.solution,
                keep=keep,
                reach=slope / curvature,
                **shared,
            )
            if parts[:, -1].max() <= tolerance and abs(parts[:, 0].sum()) <= net_tolerance:
                return rounds
        return MAX_ROUNDS

    def _cycle(self) -> None:
        """Estimates the error from the residual, with one red-black sweep on the way down and two up."""
        run, last = self._engine.run, self._used[-1]
        pairs = list(pairwise(self._used))
        for fine, coarse in pairs:
            run("coarsen", fine.grid, residual=fine.residual, coarse=coarse.residual, **fine.matrix)
        run(
            "direct",
            Grid(self._place_count, 1),
            matrix=self._inverse,
            places=self._places,
            residual=last.residual,
            estimate=last.estimate,
        )
        for fine, coarse in reversed(pairs):
            run(
                "refine",
                fine.grid,
                residual=fine.residual,
                coarse=coarse.estimate,
                estimate=fine.estimate,
                **fine.matrix,
            )
