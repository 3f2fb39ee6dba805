"""`voxca.batch`. It imports its parts when it is called, so that importing voxca stays quick."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from voxca.core import arguments
from voxca.core.errors import VoxcaError
from voxca.formats.disk import StrPath

if TYPE_CHECKING:
    from voxca.packs.making import Made


def batch(
    sources: StrPath | Iterable[StrPath],
    out: StrPath | Iterable[StrPath] | None = None,
    *,
    seeds: int | Iterable[int] | None = None,
    dials: Mapping[str, float | Iterable[float]] | None = None,
    size: int | tuple[int, ...] | None = None,
    steps: int | None = None,
    sheet: StrPath | None = None,
    backend: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    **options: Any,
) -> list["Made"]:
    """Makes every combination of sources, dials and seeds, and gives a record of each.

    `out` is a name like "pack/{source}-{height}-{seed}.glb", or several. With none, `sources` is a manifest,
    whose missing files are made again. `options` are those of `World.save` but `camera`, with `asset` on
    unless it is turned off, and `resolution` for the size of a picture. An item that fails gives a warning.
    """
    from voxca.compute.backends import BACKENDS, open_device
    from voxca.packs import plan
    from voxca.packs.making import carry_out

    arguments.choice(backend, "back end", ["auto", *BACKENDS])
    arguments.instance(cluster, str | None, "a cluster is an address such as 'tcp://scheduler:8786'")
    if jobs is not None:
        arguments.whole_number(jobs, "jobs", 1024, 1)
    varied = any(each is not None for each in (seeds, dials, size, steps, *options.values()))
    if out is not None:
        planned = plan.combinations(sources, out, seeds, {} if dials is None else dials, size, steps, options)
    elif isinstance(sources, str | Path) and not varied:
        planned = plan.from_manifest(Path(sources))
    else:
        raise VoxcaError("a batch needs a name for its files; give one like --out 'pack/{source}-{seed}.glb'")
    if cluster is None and backend != "auto":
        open_device(backend)  # so that a missing one is said once, and not by every item
    return carry_out(planned, None if sheet is None else Path(arguments.path(sheet)), backend, jobs, cluster)
