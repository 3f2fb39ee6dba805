"""One world of a batch: how it is made, what came of it, and the work itself."""

import functools
import hashlib
import io
import json
import pickle
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from voxca.core.errors import VoxcaError, VoxcaWarning, one_line
from voxca.core.grid import Size
from voxca.core.rule import Data, Rule
from voxca.core.snapshot import Snapshot
from voxca.formats import disk, exports, registry
from voxca.recording import Recording
from voxca.world import World


class Recipe(Data):
    """All that decides the bytes of an item's files."""

    source: str
    contents: str
    """A digest of the source's rule, or of its file if that holds a world."""
    seed: int
    dials: dict[str, int | float]
    size: int | tuple[int, ...] | None
    steps: int | None
    options: dict[str, Any]
    """Those of `World.save`."""
    out: tuple[str, ...] = Field(min_length=1)
    """Relative to the manifest."""

    @property
    def key(self) -> str:
        return digest_of(self.model_dump(mode="json"))


@dataclass(frozen=True)
class Item:
    recipe: Recipe
    origin: bytes
    """The pickled rule, with its dials set, or snapshot. It passes only between voxca's own processes."""
    paths: tuple[Path, ...]
    """Empty if the files are there, and only the thumbnail is wanted."""
    thumbnail: int = 0
    """Its side in pixels, or 0 for none."""


@dataclass
class Outcome:
    files: dict[Path, str] = field(default_factory=dict)
    """The SHA-256 of each file that was written."""
    extent: Size = (0, 0, 0)
    thumbnail: bytes | None = None
    warnings: list[str] = field(default_factory=list)
    error: str | None = None


def make(item: Item, backend: str) -> Outcome:
    """Whatever goes wrong is reported in the outcome, so that it costs no other item."""
    outcome, recipe = Outcome(), item.recipe
    with (
        _reported(outcome),
        disk.unsynced(),
        closing(World(_unpickled(item.origin), recipe.size, recipe.seed, backend)) as world,
    ):
        steps = max(world.rule.scene.steps - world.generation, 0) if recipe.steps is None else recipe.steps
        outputs = [registry.output(path) for path in item.paths]
        with Recording(world, outputs, steps, **recipe.options if outputs else {}) as recording:
            recording.complete()
        written = [*recording.written, *(path for paths in recording.sequences.values() for path in paths)]
        outcome.files = {path: file_digest(path) for path in written}
        if bounds := world.simulation.type_bricks().bounds():
            outcome.extent = bounds.size
        if item.thumbnail:
            outcome.thumbnail = _thumbnail(world, item.thumbnail)
    return outcome


def digest_of(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _thumbnail(world: World, side: int) -> bytes | None:
    file = io.BytesIO()
    try:
        exports.png(file, world.render((side, side), samples=4))
    except VoxcaError as error:
        warnings.warn(f"it has no picture on the sheet: {error}", VoxcaWarning, stacklevel=1)
        return None
    return file.getvalue()


@functools.lru_cache(maxsize=4)
def _unpickled(origin: bytes) -> Rule | Snapshot:
    """The next seed then reuses all that the rule has worked out."""
    return pickle.loads(origin)


@contextmanager
def _reported(outcome: Outcome) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", VoxcaWarning)
        try:
            yield
        except VoxcaError as error:
            outcome.error = str(error)
        except Exception as error:
            outcome.error = one_line(f"{type(error).__name__}: {error}")
    outcome.warnings = list(
        dict.fromkeys(str(each.message) for each in caught if each.category is VoxcaWarning)
    )
