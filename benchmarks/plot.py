"""Plots the cost of a step against the size of the world: python -m benchmarks.plot FILE [BACKEND]"""

import sys

from matplotlib.figure import Figure

from benchmarks.scaling import SUBJECTS, Sample, measure
from voxca.compute.backends import open_device

FACTORS = (0.3, 1, 3, 10, 30)
"""Times each subject's usual number of cells."""


def draw(path: str, title: str, curves: dict[str, list[Sample]]) -> None:
    figure = Figure((7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for subject, samples in curves.items():
        axes.loglog([s.cells for s in samples], [1e3 * s.seconds for s in samples], "o-", label=subject, ms=4)
    axes.set(xlabel="cells", ylabel="ms a step", title=title)
    axes.grid(alpha=0.3)
    figure.legend(frameon=False, loc="outside right upper")
    figure.savefig(path)


def main(path: str, backend: str = "auto") -> None:
    device = open_device(backend)
    factors = FACTORS if device.hardware else FACTORS[:-1]
    curves = {subject: [measure(subject, factor, device) for factor in factors] for subject in SUBJECTS}
    draw(path, f"{device.name}: {device.description}", curves)


if __name__ == "__main__":
    main(*sys.argv[1:])
