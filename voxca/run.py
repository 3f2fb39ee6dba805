"""A run with no window: load, step, write. A run that is cut short keeps its world."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from voxca import terminal
from voxca.core.errors import VoxcaError
from voxca.core.grid import size_text
from voxca.formats import disk, registry
from voxca.recording import Recording
from voxca.world import World

INTERRUPTED = 130
RESOLUTION = (1280, 720)
_WORTH_KEEPING = 5.0
"""Seconds of work after which a failed run saves its world."""


def run_headless(
    load: Callable[[], World],
    name: str,
    paths: Sequence[Path],
    steps: int | None,
    options: dict[str, Any],
    picture: dict[str, Any],
) -> int:
    """Gives the exit status. `name` starts the name of a rescued world.

    `options` are those of `Recording`, and `picture` those of `render`, with None for any that is left out.
    """
    outputs = [registry.output(path) for path in dict.fromkeys(paths)]
    if any(each.writer.kind != "data" for each in outputs):
        usual = {} if options["directions"] or options["stages"] else {"size": RESOLUTION}
        options = options | usual | {k: v for k, v in picture.items() if v is not None}
    with terminal.progress("Loading"):
        world = load()
        if steps is None:
            steps = max(world.rule.scene.steps - world.generation, 0)
        recording = Recording(world, outputs, steps, **options)
    device = world.simulation.device
    print(f"{size_text(world.size)}, seed {world.seed}, on {device.name} ({device.description})", flush=True)

    first, began = world.generation, time.perf_counter()
    folders = [*(each.path.parent for each in outputs), Path(), Path.home()]
    with recording, terminal.deferred_interrupt() as interrupted:
        try:
            with terminal.progress("Starting") as bar:
                for done in recording.run():
                    text = f"Generation {world.generation:,} of {first + steps:,}"
                    bar.update(bar.task_ids[0], total=recording.length, advance=done, description=text)
                    if interrupted.is_set():
                        break
            if interrupted.is_set():
                _say_kept(world, _keep(world, name, folders), first + steps)
                recording.finish_early()
                return INTERRUPTED
            print(
                f"Generation {world.generation:,} after {time.perf_counter() - began:.1f} s: {_census(world)}"
            )
            with terminal.progress("Writing"):
                recording.finish()
        except VoxcaError as error:
            saved = any(path.suffix.lower() == ".voxca" for path in recording.written)
            if saved or time.perf_counter() - began < _WORTH_KEEPING:
                raise
            kept = _keep(world, name, folders)
            raise VoxcaError(f"{error} (the world is kept in {kept})" if kept else error) from None
        finally:
            _say_written(recording)
    return 0


def _census(world: World) -> str:
    present = [(name, total) for name, total in list(world.totals().items())[1:] if total]
    if len(present) > 8:
        return f"{sum(total for _, total in present):,.0f} cells of {len(present)} types"
    return ", ".join(f"{total:,.0f} {name}" for name, total in present) or "empty"


def _keep(world: World, name: str, folders: Sequence[Path]) -> Path | None:
    """Saves under a new name, in the first folder that takes it."""
    for folder in folders:
        with suppress(VoxcaError):
            path = disk.unused_name(folder / f"{name}-gen{world.generation}.voxca")
            world.save(path)
            return path
    return None


def _say_kept(world: World, path: Path | None, last: int) -> None:
    if path is None:
        raise VoxcaError("interrupted, and no folder had room to keep the world; free some space")
    print(f"Interrupted at generation {world.generation:,}. The world is kept in {path}")
    quoted = subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(os.fspath(path))
    print(f"To go on: voxca run {quoted} --steps {last - world.generation} --out ...")


def _say_written(recording: Recording) -> None:
    for files in filter(None, recording.sequences.values()):
        print(f"Wrote {len(files)} files, {files[0].absolute()} to {files[-1].name}")
    for path in recording.written:
        print(f"Wrote {path.absolute()}")
