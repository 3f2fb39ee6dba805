"""Makes items on a Dask cluster. The files come back with each outcome, so no disk need be shared."""

import functools
import itertools
import logging
import tempfile
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from voxca.core.errors import VoxcaError, one_line
from voxca.formats import disk
from voxca.packs.items import Item, Outcome, make

_PATIENCE = 20
"""Seconds to wait for the scheduler, and then for a worker."""


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Dask's client logs a traceback if its scheduler goes away, which `make_all` says in one line."""
    client, log = _client(address), logging.getLogger("distributed.client")
    log.addFilter(quiet := lambda _: client.status == "running")
    try:
        yield client
    finally:
        client.close()
        log.removeFilter(quiet)


def _client(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise VoxcaError('a cluster needs Dask; install it with: pip install "voxca[cluster]"') from None
    try:
        get_address_host_port(address)  # a client that fails to parse it cannot be closed
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VoxcaError(f"no Dask scheduler answers at {address} ({error}); check the address") from None
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        client.close()
        raise VoxcaError(
            f"the cluster at {address} has no workers; start some with: dask worker {address}"
        ) from None
    return client


def make_all(items: Sequence[Item], backend: str, client: Any) -> Generator[tuple[Item, Outcome]]:
    """In the order in which they finish. Dask gives the items of a worker that dies to the others."""
    executor, waiting = client.get_executor(pure=False), iter(items)
    ahead = 2 * sum(client.nthreads().values()) + 8  # bounds the files that are held in memory
    running: dict[Future, Item] = {}
    while True:
        for item in itertools.islice(waiting, ahead - len(running)):
            running[executor.submit(_make_remotely, item, backend)] = item
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            item = running.pop(future)
            if client.status != "running":
                raise VoxcaError("the cluster's scheduler went away; start it again, and repeat the command")
            try:
                outcome = _stored(item, *future.result())
            except Exception as error:
                outcome = Outcome(error=one_line(str(error) or type(error).__name__))
            yield item, outcome


def _make_remotely(item: Item, backend: str) -> tuple[Outcome, dict[Path, bytes]]:
    """Each of the item's paths has a scratch folder named by its index, with which its files come back."""
    with tempfile.TemporaryDirectory(prefix="voxca-") as scratch:
        paths = tuple(Path(scratch, str(index), path.name) for index, path in enumerate(item.paths))
        for path in paths:
            path.parent.mkdir()
        outcome = _only_thread().submit(make, replace(item, paths=paths), backend).result()
        contents = {path.relative_to(scratch): path.read_bytes() for path in outcome.files}
        outcome.files = {path.relative_to(scratch): digest for path, digest in outcome.files.items()}
    for there, here in zip(paths, item.paths, strict=True):
        outcome.error = outcome.error and outcome.error.replace(str(there), str(here))
        outcome.warnings = [text.replace(str(there), str(here)) for text in outcome.warnings]
    return outcome, contents


@functools.cache
def _only_thread() -> ThreadPoolExecutor:
    """OpenGL belongs to one thread, and a Dask worker may have many."""
    return ThreadPoolExecutor(1, "voxca")


def _stored(item: Item, outcome: Outcome, contents: dict[Path, bytes]) -> Outcome:
    files = {}
    for there, digest in outcome.files.items():
        path = item.paths[int(there.parts[0])].with_name(there.name)
        with disk.named(path), disk.unsynced(), disk.atomic(path) as draft:
            draft.write_bytes(contents[there])
        files[path] = digest
    return replace(outcome, files=files)
