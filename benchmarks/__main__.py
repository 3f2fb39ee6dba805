"""Runs the benchmarks on the devices that are present, and prints a table."""

import argparse
import contextlib
import importlib
import pkgutil
import time

import benchmarks
from voxca import VoxcaError
from voxca.compute.backends import BACKENDS, open_device


def main() -> None:
    modules = (module.name for module in pkgutil.iter_modules(benchmarks.__path__))
    names = [name for name in modules if name not in ("__main__", "harness", "plot")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(names)}; default all")
    parser.add_argument("--backend", action="append", choices=list(BACKENDS), help="default all that open")
    parser.add_argument("--quick", action="store_true", help="fewer and smaller cases")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(names):
        parser.error(f"no benchmark '{name}'; choose from {', '.join(names)}")

    devices = []
    for backend in arguments.backend or BACKENDS:
        with contextlib.suppress(*(() if arguments.backend else (VoxcaError,))):
            devices.append(open_device(backend))
            print(f"{backend}: {devices[-1].description}")
    print(f"\n| {'work':66} | back end | {'result':>11} | {'floor':>7} | note")
    print(f"|{'-' * 68}|{'-' * 10}|{'-' * 12}:|{'-' * 8}:|---")
    spent = {}
    for name in arguments.names or names:
        start = time.perf_counter()
        for row in importlib.import_module(f"benchmarks.{name}").run(devices, arguments.quick):
            result = f"{row.value:.{3 if row.value < 1000 else 6}g} {row.unit}"
            floor = "" if row.floor is None else f"{row.floor:.2g}"
            print(f"| {row.work:66} | {row.backend:8} | {result:>11} | {floor:>7} | {row.note}", flush=True)
        spent[name] = time.perf_counter() - start
    print("\nSeconds spent: " + ", ".join(f"{name} {taken:.0f}" for name, taken in spent.items()))


main()
