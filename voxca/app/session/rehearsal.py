"""Gets the `cpu` back end's code ready for a rule, on a thread of its own."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

from voxca.compute.backends import open_device
from voxca.core.errors import VoxcaError
from voxca.core.rule import Rule
from voxca.world import World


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
            _rehearse(rule)
    except code_cache.NotStored:
        return False
    return True


class Rehearsal:
    """Steps a spare world once, which compiles the code."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._running: Future[None] | None = None

    def start(self) -> None:
        """Only the first call counts."""
        if self._running is None:
            thread = ThreadPoolExecutor(1, "voxca-rehearsal")
            self._running = thread.submit(_rehearse, self._rule)
            thread.shutdown(wait=False)

    @property
    def done(self) -> bool:
        return self._running is not None and self._running.done()


def _rehearse(rule: Rule) -> None:
    with closing(World(rule, backend="cpu")) as world:
        world.step()
        world.simulation.view(flat=False)
