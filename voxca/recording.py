"""Steps a world and writes what was asked for: files at the end, sequences and videos on the way."""

import io
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from voxca.core import arguments
from voxca.core.errors import VoxcaError, unknown
from voxca.core.grid import Array, Box, ceil_div
from voxca.formats import camera_path, registry
from voxca.formats.disk import StrPath, unused_name, warn
from voxca.formats.options import ExportOptions, parse_export_options
from voxca.formats.output import Output, Writer
from voxca.formats.video import Recorder
from voxca.render.camera import YAW
from voxca.render.camera_path import CameraPath
from voxca.render.options import PictureOptions, checked_resolution, parse_options
from voxca.render.registry import check_renderer
from voxca.sprites import Restorable, SpriteSheet

USUAL_FRAMES = 300
"""The most, unless `every` or `frames` says otherwise."""
TURNTABLE_FRAMES = 120
_PLACING = ("position", "target", "yaw", "pitch", "zoom", "distance", "frame", "directions", "stages")
_FRAME_LIMIT = 10**6
_ONE_PICTURE = "directions and stages make a sprite sheet, which is one .png; write that, with no video"
_BATCH_SECONDS = 0.1
"""How long a run may go without reporting its progress."""


class Recordable(Restorable, Protocol):
    """What a recording needs of a `World`."""

    @property
    def generation(self) -> int: ...
    def subject(self) -> Box: ...
    def step(self, count: int) -> None: ...


def write(path: StrPath, world: Recordable, **options: Any) -> None:
    """Writes one file, a video or a numbered sequence. The options are those of `Recording`."""
    with Recording(world, [registry.output(path)], **options) as recording:
        recording.complete()


class Recording:
    """Use it in a `with` block: exhaust `run`, then call `finish`.

    `options` are the `ExportOptions`, and those of `SpriteSheet` and `render`. What can be known to fail is
    refused here, before the first step.
    """

    def __init__(
        self,
        world: Recordable,
        outputs: Sequence[Output],
        steps: int = 0,
        every: int | None = None,
        frames: int | None = None,
        fps: float = 30,
        turntable: bool = False,
        camera: StrPath | None = None,
        **options: Any,
    ) -> None:
        self._world = world
        self._turntable = turntable
        writers = [each.writer for each in outputs]
        self._export, self._picture, self._sheet = check_options(
            writers, every, frames, fps, turntable, **options
        )
        given = {name for name, value in options.items() if value is not None}
        self._flight = None if camera is None else _flight(camera, writers, turntable, given)
        self._videos = [Recorder(each, fps) for each in outputs if each.writer.kind == "video"]
        self.sequences: dict[Output, list[Path]] = {each: [] for each in outputs if each.numbered}
        """The files of each sequence so far."""
        self._singles = [each for each in outputs if each.writer.kind != "video" and not each.numbered]
        self._steps = steps
        self._marks = _frame_marks(steps, every, frames, turntable)
        if self._flight and not (every or frames):
            self._marks = _frame_marks(steps, None, max(round(self._flight.duration * fps) + 1, 2), False)
        if not (self._videos or self.sequences):
            if every or frames or turntable:
                raise VoxcaError(
                    "every, frames and turntable need a .gif, an .mp4 or a name like f_{:04d}.png"
                )
            self._marks = self._sheet.marks(steps) if self._sheet else []
        elif self._sheet:
            raise VoxcaError(_ONE_PICTURE)
        self._batch = 1
        self.written: list[Path] = []
        """The other files."""
        self._check(outputs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for video in self._videos:
            video.abort()

    @property
    def length(self) -> int:
        """The steps and frames that `run` goes through."""
        return self._steps + len(self._marks)

    def complete(self) -> None:
        for _ in self.run():
            pass
        self.finish()

    def run(self) -> Iterator[int]:
        """Gives the steps and frames just done, often enough for a progress bar. It may be left early."""
        start = self._world.generation
        # A resumed run goes on with the numbers where the first one stopped.
        first = ceil_div(start, max(self._marks[1] if len(self._marks) > 1 else 1, 1))
        for frame, mark in enumerate(self._marks):
            yield from self._advance(start + mark)
            if self._sheet:
                self._sheet.note(self._world)
            else:
                self._capture(frame, first + frame)
            yield 1
        yield from self._advance(start + self._steps)

    def finish(self) -> None:
        """Writes the last files. One that fails does not stop the others."""
        failures = []
        pending: list[Recorder | Output] = [*self._videos, *self._singles]
        for each in pending:
            try:
                self.written += [each.finish()] if isinstance(each, Recorder) else self._write(each)
            except VoxcaError as error:
                failures.append(error)
        if failures:
            raise failures[0]

    def finish_early(self) -> None:
        """Keeps the videos so far under new names, since part of a video must not replace a whole one."""
        for video in self._videos:
            if video.frames:
                path = video.output.path.resolve()
                self.written.append(video.finish(unused_name(path.with_stem(f"{path.stem}-partial"))))

    def _check(self, outputs: Sequence[Output]) -> None:
        drawn = [each for each in outputs if each.writer.kind != "data"]
        if self._picture.get("transparent") and self._videos:
            raise VoxcaError(f"{self._videos[0].output.path}: only a .png can be transparent; write one")
        if self._turntable and ("position" in self._picture or self._picture.get("renderer") == "slice"):
            raise VoxcaError("a turntable moves the camera, so it takes no position and no slice renderer")
        if self._flight and self._picture.get("renderer") == "slice":
            raise VoxcaError("a camera path flies in 3D; choose another renderer than slice")
        if not self._steps:
            return  # nothing is lost by finding out later
        for each in outputs:
            if each.writer.selective:
                with each.errors():
                    each.writer.resolve()(io.BytesIO(), self._world)
        if drawn:
            with drawn[0].errors():
                self._draw(0, samples=1)

    def _advance(self, generation: int) -> Iterator[int]:
        while (count := min(self._batch, generation - self._world.generation)) > 0:
            began = time.perf_counter()
            self._world.step(count)
            affordable = count * _BATCH_SECONDS / max(time.perf_counter() - began, 1e-6)
            self._batch = max(int(min(affordable, 2 * self._batch)), 1)
            yield count

    def _capture(self, frame: int, number: int) -> None:
        turn, last = frame / len(self._marks), frame == len(self._marks) - 1
        drawn = self._videos or any(each.writer.kind == "picture" for each in self.sequences)
        pixels = self._draw(turn) if drawn else None
        for each, files in self.sequences.items():
            if not each.writer.needs_cells or self._world.simulation.type_bricks().bounds():
                files.append(self._write(each, number, pixels)[0])
            elif files or last:  # a seed that has yet to sprout is no surprise
                warn(f"{each.path}: frames in which the world is empty were left out")
        if pixels is not None:
            for video in self._videos:
                video.add(pixels)

    def _draw(self, turn: float, **changes: Any) -> Array:
        """A frame of a video or a sequence. `turn` is the share of the frames that went before."""
        options = self._picture | changes
        if self._steps:  # a camera that followed the growth would jump about
            options.setdefault("frame", self._world.subject())
        if self._flight:  # unlike a turntable, it ends on its last frame
            count = max(len(self._marks), 2)
            seconds = min(turn * count / (count - 1), 1) * self._flight.duration
            options = {"renderer": "raymarch"} | self._flight.options_at(seconds) | options
        if self._turntable:
            options["renderer"] = options.get("renderer") or "raymarch"
            options |= {"turntable": True, "yaw": options.get("yaw", YAW) + 360 * turn}
        return self._world.render(**options)

    def _write(self, output: Output, number: int = 0, pixels: Array | None = None) -> list[Path]:
        if output.writer.kind == "data":
            return output.write(self._world, self._export, number)
        with output.opened(number) as file:
            if pixels is None and self._flight:
                pixels = self._draw(1)
            elif pixels is None:
                pixels = self._sheet.draw(self._world) if self._sheet else self._world.render(**self._picture)
            output.writer.resolve()(file, pixels)
        return [output.frame_path(number)]


def check_options(
    writers: Sequence[Writer],
    every: int | None = None,
    frames: int | None = None,
    fps: float = 30,
    turntable: bool = False,
    directions: int | None = None,
    stages: int | None = None,
    **options: Any,
) -> tuple[ExportOptions, dict[str, Any], SpriteSheet | None]:
    """Refuses what is wrong whatever the world. Gives the export's options, the picture's, and any sheet."""
    arguments.instance(turntable, bool | np.bool_, "turntable is True or False")
    arguments.number(fps, "the frame rate", 0.1, 240)
    for name, value in (("every", every), ("frames", frames)):
        if value is not None:
            arguments.whole_number(value, name, 2**31 - 1, 1)
    picture = {name: value for name, value in options.items() if value is not None}
    export = parse_export_options({n: picture.pop(n) for n in ExportOptions.model_fields if n in picture})
    for name in export.model_dump(exclude_defaults=True).keys() & options.keys():
        if not any(name in writer.options for writer in writers):
            suffixes = [suffix for suffix, writer in registry.WRITERS.items() if name in writer.options]
            raise VoxcaError(f"'{name}' is an option of {', '.join(suffixes)} files only")
    if picture and all(writer.kind == "data" for writer in writers):
        if (name := next(iter(picture))) not in (*PictureOptions.model_fields, "size", "renderer"):
            raise unknown("option", name, ExportOptions.model_fields)
        raise VoxcaError(f"'{name}' is an option of .png, .gif and .mp4 files only")
    parse_options({name: value for name, value in picture.items() if name not in ("size", "renderer")})
    if "size" in picture:
        checked_resolution(picture["size"])
    if "renderer" in picture:
        check_renderer(picture["renderer"])
    if directions is None and stages is None:
        return export, picture, None
    if {writer.kind for writer in writers} - {"data"} != {"picture"}:
        raise VoxcaError(_ONE_PICTURE)
    return export, picture, SpriteSheet(directions, stages, picture)


def _flight(file: StrPath, writers: Sequence[Writer], turntable: bool, given: set[str]) -> CameraPath:
    arguments.instance(file, str | os.PathLike, "camera is the name of a .toml or a .voxca file")
    if all(writer.kind == "data" for writer in writers):
        raise VoxcaError("'camera' is an option of .png, .gif and .mp4 files only")
    if placing := [name for name in _PLACING if name in given] + ["turntable"] * turntable:
        raise VoxcaError(f"a camera path places the camera, so leave out {placing[0]}")
    return camera_path.read(file)


def _frame_marks(steps: int, every: int | None, frames: int | None, turntable: bool) -> list[int]:
    """The steps done at each frame. The first frame shows the start, and the last the end."""
    arguments.whole_number(steps, "steps", 2**31 - 1)
    if every and frames:
        raise VoxcaError("every and frames both set the number of frames; give only one")
    if (frames or steps // (every or steps + 1)) > _FRAME_LIMIT:
        raise VoxcaError(f"that is more than {_FRAME_LIMIT:,} frames; ask for fewer")
    if turntable and not (every or frames) and steps < TURNTABLE_FRAMES:
        frames = TURNTABLE_FRAMES
    if frames:
        return np.linspace(steps, 0, frames)[::-1].round().astype(int).tolist()
    return [*range(0, steps, every or max(ceil_div(steps, USUAL_FRAMES), 1)), steps]
