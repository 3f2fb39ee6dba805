"""Solves for the pressure: conjugate gradients, preconditioned by a multigrid V-cycle.

Multigrid alone stalls where a coarse cell spans a thin bank; conjugate gradients remove those few errors.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from voxca.automata.river.constants import DIRECT_CELLS
from voxca.automata.river.water.boundary import X, Z, after, before
from voxca.automata.river.water.grid import PAD, PaddedGrid
from voxca.automata.river.water.launcher import Launcher
from voxca.core.grid import Array

MAX_ROUNDS = 200
_SIMD_CELLS = 32
"""A row's span is a multiple of this where it can be, so that the CPU's loops have no scalar tail."""
_VECTORS = 5
"""The arrays of the finest grid that conjugate gradients need, besides those of the levels."""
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

    def coarser(self, grid: PaddedGrid, span: int) -> "Couplings":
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
    length = np.minimum(-((start - end) // _SIMD_CELLS) * _SIMD_CELLS, width) * pairs.any(axis=X)
    spans = np.stack((np.minimum(start, width - length), length), axis=1)
    return np.pad(spans.repeat(2, axis=0), ((PAD, PAD), (0, 0)))


def _level_grids(grid: PaddedGrid) -> list[PaddedGrid]:
    """From the finest to the coarsest."""
    return [grid, *(_level_grids(grid.coarser()) if grid.width * grid.depth > DIRECT_CELLS else ())]


class _Level:
    ARRAYS = 5

    def __init__(self, launcher: Launcher, grid: PaddedGrid) -> None:
        self.grid = grid
        self.residual, self.estimate = launcher.zeros(grid.shape), launcher.zeros(grid.shape)
        self.matrix = {name: launcher.zeros(grid.shape) for name in ("link_x", "link_z", "reciprocal")}
        self.matrix["spans"] = launcher.zeros((grid.shape[Z], 2), np.int32)


class Solver:
    """Fill `residual` with the right-hand side and zero `solution`; then call `solve`."""

    def __init__(self, launcher: Launcher, grid: PaddedGrid) -> None:
        self._launcher, self._grid = launcher, grid
        self._levels = [_Level(launcher, each) for each in _level_grids(grid)]
        self.cycle: list[Callable[[], object]] = []
        """The launches of one V-cycle."""
        self._inverse = launcher.zeros((DIRECT_CELLS, DIRECT_CELLS))
        self._places = launcher.zeros((DIRECT_CELLS, 1), np.int32)
        self.residual = self._levels[0].residual
        self.solution, self._leak, self._response, self._direction, self._effect = (
            launcher.zeros(self._grid.shape) for _ in range(_VECTORS)
        )

    @staticmethod
    def nbytes(grid: PaddedGrid) -> int:
        return _VECTORS * grid.nbytes + _Level.ARRAYS * sum(each.nbytes for each in _level_grids(grid))

    def prepare(self, couplings: Couplings) -> None:
        self._leak.write(couplings.leak)
        for depth, level in enumerate(self._levels):
            if depth:
                couplings = couplings.coarser(level.grid, 2**depth)
            diagonal = couplings.diagonal()
            unknown = diagonal > 0
            level.matrix["link_x"].write(couplings.link_x)
            level.matrix["link_z"].write(couplings.link_z)
            level.matrix["reciprocal"].write(unknown / (diagonal + ~unknown))
            level.matrix["spans"].write(_spans(unknown[PAD:-PAD, PAD:-PAD]))
            level.estimate.clear()  # kernels may write only the unknowns
            if np.count_nonzero(unknown) <= DIRECT_CELLS:
                break
        places = np.flatnonzero(unknown)
        self.cycle = list(self._cycle_through(self._levels[: depth + 1], len(places)))
        self._places.write(places[:, None])
        self._inverse.write(np.pad(couplings.inverse(places), (0, DIRECT_CELLS - len(places))))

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
            for launch in self.cycle:
                launch()
            reports = self._launcher.reports("measure", self._grid, leak=self._leak, **links, **shared)
            slope, energy, overlap = reports.sum(axis=0, dtype=np.float64)[:3].tolist()
            keep = -overlap / curvature
            curvature = energy + keep * overlap
            if curvature < 1e-30:  # nothing is left that float32 can resolve
                return rounds
            reports = self._launcher.reports(
                "descend",
                self._grid,
                direction=self._direction,
                solution=self.solution,
                keep=keep,
                reach=slope / curvature,
                **shared,
            )
            if reports[:, -1].max() <= tolerance and abs(reports[:, 0].sum()) <= net_tolerance:
                return rounds
        return MAX_ROUNDS

    def _cycle_through(self, levels: list[_Level], unknowns: int) -> Iterator[Callable[[], object]]:
        """Estimates the error from the residual, with one red-black sweep on the way down and two up.

        `unknowns` counts those of the last level.
        """
        prepare, last = self._launcher.prepare, levels[-1]
        pairs = list(pairwise(levels))
        for fine, coarse in pairs:
            yield prepare("coarsen", fine.grid, residual=fine.residual, coarse=coarse.residual, **fine.matrix)
        yield prepare(
            "direct",
            PaddedGrid(unknowns, 1),
            matrix=self._inverse,
            places=self._places,
            residual=last.residual,
            estimate=last.estimate,
        )
        for fine, coarse in reversed(pairs):
            yield prepare(
                "refine",
                fine.grid,
                residual=fine.residual,
                coarse=coarse.estimate,
                estimate=fine.estimate,
                **fine.matrix,
            )
