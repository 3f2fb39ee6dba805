"""Gets the `cpu` back end's code ready for a rule, in a process of its own, while `gl` stands in."""

import signal
import sys
from contextlib import closing, suppress

from voxca.compute.backends import open_device
from voxca.core.errors import VoxcaError
from voxca.core.rule import Rule
from voxca.world import World

_NOT_STORED = 3
"""An exit status."""


def has_stand_in() -> bool:
    """Whether `gl` can step a world while the code is compiled. A software driver compiles far sooner."""
    try:
        open_device("gl")
    except VoxcaError:
        return False
    return True


def is_compiled(rule: Rule) -> bool:
    """Whether an earlier run has left the code on disk. If so, it is now loaded."""
    from voxca.compute import code_cache  # it imports numba, which a GPU's worlds may never need

    try:
        with code_cache.stored_only():
            _step_once(rule, "cpu")
    except code_cache.NotStored:
        return False
    return True


class Rehearsal:
    """Leaves the code on disk. A thread would vie for the GIL with a software driver, which holds it."""

    def __init__(self, rule: Rule) -> None:
        import multiprocessing

        self._process = multiprocessing.get_context("spawn").Process(
            target=_rehearse, args=(rule,), daemon=True
        )
        self._process.start()

    @property
    def done(self) -> bool:
        return not self._process.is_alive()

    @property
    def in_vain(self) -> bool:
        """Whether it has ended with nowhere to leave the code."""
        return self._process.exitcode == _NOT_STORED


def _rehearse(rule: Rule) -> None:
    """`gl` goes first: its kernels reach the driver's cache while the window compiles those that draw."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window ends it
    for backend in ("gl", "cpu"):
        with suppress(VoxcaError):  # the window meets the same fault, and reports it
            _step_once(rule, backend)

    from voxca.compute import code_cache

    if code_cache.unstored:
        sys.exit(_NOT_STORED)


def _step_once(rule: Rule, backend: str) -> None:
    with closing(World(rule, backend=backend)) as world:
        world.step()
        world.simulation.view(flat=False)
