"""Saves an oak from a large, nearly empty world and from its own grid, and makes packs of trees."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import voxca
from benchmarks.harness import Row, can_choose_cores, on_cores, seconds
from voxca.compute.device import Device

SPECIES = ("oak", "maple", "cherry", "live-oak")
"""Broad crowns, which take the longest."""
DIALS = {"height": 64}


def run(devices: list[Device], quick: bool) -> Iterator[Row]:
    backend = next((device.name for device in devices if device.hardware), "cpu")
    with tempfile.TemporaryDirectory() as folder:
        yield from _saves(Path(folder), backend, 256 if quick else 1024)
        yield from _packs(Path(folder), backend, quick)
        if any(device.name == "cpu" for device in devices):
            yield from _two_cores(Path(folder), quick)


def _saves(folder: Path, backend: str, side: int) -> Iterator[Row]:
    with (
        closing(voxca.load("oak", backend=backend)) as usual,
        closing(voxca.load("oak", side, backend=backend)) as large,
    ):
        usual.grow()
        large.grow()
        for suffix, options in ((".vox", {}), (".glb", {}), (".glb", {"asset": True})):
            path = folder / f"oak{suffix}"
            base, far = (seconds(partial(each.save, path, **options), repeats=3) for each in (usual, large))
            work = f"an oak as {suffix}{' asset' * bool(options)} from {side}^3, against its own grid"
            yield Row(work, backend, far / base, "x", f"{1e3 * far:.0f} ms against {1e3 * base:.0f} ms")


def _packs(folder: Path, backend: str, quick: bool) -> Iterator[Row]:
    for each in {"cpu", backend}:
        pack_seconds(folder / f"warm-{each}", 1, each)  # fills the caches of compiled code
    if backend != "cpu":
        count = 100 if quick else 1000
        whole = pack_seconds(folder / "all", count, "auto")
        yield Row(
            f"{count:,} trees of height 64 as .glb assets",
            "auto",
            1e3 * whole,
            "ms",
            f"{os.cpu_count()} cores",
        )


def _two_cores(folder: Path, quick: bool) -> Iterator[Row]:
    if can_choose_cores():
        count, took = 12 if quick else 120, []
        for cores in (1, 2):
            with on_cores(cores):
                took.append(pack_seconds(folder / str(cores), count, "cpu"))
        note = f"{took[1]:.1f} s against {took[0]:.1f} s"
        yield Row(f"a batch of {count} trees on two cores, against one", "cpu", took[0] / took[1], "x", note)


def pack_seconds(folder: Path, count: int, backend: str) -> float:
    """From the call to the manifest, the start of the workers included."""
    start, seeds = time.perf_counter(), range(-(-count // len(SPECIES)))
    made = voxca.batch(SPECIES, folder / "{source}-{seed}.glb", seeds=seeds, dials=DIALS, backend=backend)
    assert not any(each.error or each.skipped for each in made)
    return time.perf_counter() - start
