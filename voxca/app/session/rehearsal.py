"""Gets the `cpu` back end's code ready for a rule, on a thread of its own."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

from voxca.compute.backends import open_device
from voxca.core import activity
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


class Rehearsal:
    """Steps a spare world once, which loads the code from disk or, on a first run, compiles it."""

    def __init__(self, rule: Rule) -> None:
        thread = ThreadPoolExecutor(1, "voxca-rehearsal")
        self._running = thread.submit(_rehearse, rule)
        thread.shutdown(wait=False)

    @property
    def done(self) -> bool:
        return self._running.done()

    def compiles(self) -> bool:
        """Waits until it is done, or has begun to compile."""
        while not self.done and not activity.now_compiling():
            wait([self._running], 0.02)
        return not self.done


def _rehearse(rule: Rule) -> None:
    with closing(World(rule, backend="cpu")) as world:
        world.step()
        world.simulation.view(flat=False)
