"""Plots the cost of a step against the size of the world: python -m benchmarks.plot FILE [BACKEND]"""

import sys

from matplotlib.figure import Figure

from benchmarks.scaling import SUBJECTS, measure
from voxca.compute.backends import open_device


def main(path: str, backend: str = "auto") -> None:
    device = open_device(backend)
    figure = Figure((7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    for subject in SUBJECTS:
        factors = (0.3, 1, 3, 10, 30, 60) if device.hardware else (0.3, 1, 3, 10)
        samples = [measure(subject, factor, device) for factor in factors]
        axes.loglog([s.cells for s in samples], [1e3 * s.seconds for s in samples], "o-", label=subject, ms=4)
    axes.set(xlabel="cells", ylabel="ms a step", title=f"{device.name}: {device.description}")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    figure.savefig(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
