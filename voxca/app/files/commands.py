"""The commands that read and write files, and the dialogs that ask for their names."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from voxca.app.files.exporting import Exporting
from voxca.app.files.photographer import Photographer
from voxca.app.files.rule_file import RULE_SUFFIXES, RuleFile
from voxca.app.files.screen_recorder import ScreenRecorder
from voxca.app.session.grower import Grower
from voxca.app.session.requests import FileRequest
from voxca.app.session.runner import Stages, Thread
from voxca.app.session.session import Session
from voxca.app.tools.brush import Brush, Stamp
from voxca.app.view.viewer import Viewer
from voxca.core.errors import VoxcaError
from voxca.core.grid import Point
from voxca.core.snapshot import Snapshot
from voxca.formats import camera_path, registry
from voxca.world import World, load

if TYPE_CHECKING:
    from voxca.automata.landscape.simulation import Landscape

_MODELS = (".glb", ".vox", ".ply", ".obj", ".schem", ".voxca")
_SEQUENCES = (".png", ".glb", ".ply", ".vox", ".npy")


class Files:
    def __init__(self, session: Session, viewer: Viewer, brush: Brush, grower: Grower) -> None:
        self._session, self._viewer, self._brush = session, viewer, brush
        self.rule = RuleFile(session, grower)
        self.exporting = Exporting()
        self.recorder = ScreenRecorder(session, viewer, self.exporting)
        self.photographer = Photographer(session, viewer)

    def ask_to_open(self) -> None:
        self._session.request = FileRequest("Open", tuple(registry.READERS), self._session.open)

    def ask_to_stamp(self) -> None:
        self._session.request = FileRequest("Stamp a model", (".vox",), self.pick_up)

    def ask_to_export(self, suffix: str = ".voxca") -> None:
        assert self._session.status is not None
        suffixes = (
            suffix,
            *(each for each in self.exporting.suffixes(self._session.status) if each != suffix),
        )
        self._ask_to_write("Save as", suffixes, self.export)

    def ask_to_export_tree(self, cell: Point) -> None:
        """Takes the tree that has a cell of the landscape as it is now, and asks where to write it."""

        def write(tree: Snapshot, path: Path) -> Stages:
            yield Thread.WORKER
            with closing(World(tree, backend="cpu")) as model:
                yield from self._save_data(path, model)

        def work(world: World) -> None:
            land = cast("Landscape", world.simulation)
            if (record := land.tree_at(cell)) is None:
                raise VoxcaError("there is no tree there; click its trunk or its leaves")
            tree = land.tree_alone(cell)

            def accept(path: Path) -> None:
                self._session.submit(write(tree, path), f"Writing {path.name}")

            self._session.request = FileRequest("Export the tree", _MODELS, accept, record.species)

        self._session.do(work)

    def ask_to_record(self, flying: bool = False) -> None:
        videos = [suffix for suffix, writer in registry.WRITERS.items() if writer.kind == "video"]
        self._ask_to_write("Record", (*videos, *_SEQUENCES), partial(self._record, flying=flying))

    def ask_to_open_path(self) -> None:
        def accept(path: Path) -> None:
            self._viewer.set_path(camera_path.read(path), edited=False)

        self._session.request = FileRequest("Open a camera path", (".toml", ".voxca"), accept)

    def ask_to_save_path(self) -> None:
        def accept(path: Path) -> None:
            camera_path.write(path, self._viewer.flight.path)
            self._viewer.set_path(self._viewer.flight.path, edited=False)
            self._session.messages.post(f"Saved {path}")

        stem = f"{self._session.opened.origin.stem}-flight"
        self._session.request = FileRequest("Save the camera path", (".toml",), accept, stem)

    def toggle_recording(self) -> None:
        (self.recorder.stop if self.recorder.output else self.ask_to_record)()

    def save(self, then: Callable[[], None] | None = None) -> None:
        """Writes the world's .voxca file, and asks for its name the first time."""
        if path := self._session.opened.ties.save_path:
            self._save_world(path, then)
        elif then is None:
            self.ask_to_export()
        else:
            self._ask_to_write("Save as", (".voxca",), lambda chosen: self._save_world(chosen, then))

    def export(self, path: Path) -> None:
        """Writes the format that the suffix names. A video or a numbered name starts a recording."""
        output, suffix = registry.output(path), path.suffix.lower()
        if output.writer.kind == "video" or output.numbered:
            self._record(path)
        elif output.writer.kind == "picture":
            self.photographer.save(path)
        elif suffix == ".voxca":
            self._save_world(path)
        elif suffix in RULE_SUFFIXES:
            self.rule.save(path)
        else:
            self._session.submit(self._save_data(path), f"Writing {path.name}")

    def pick_up(self, path: Path) -> None:
        """Reads a model for the brush to stamp."""

        def stages() -> Stages:
            yield Thread.WORKER
            model = load(path, backend="cpu")
            if (bounds := model.bounds()) is None:
                raise VoxcaError(f"{path}: the model is empty, so there is nothing to stamp; choose another")
            yield Thread.UI
            names, tool = self._session.opened.world.type_names, self._brush.tool
            type_name = tool.name if tool and tool.name in names else names[-1]
            coloured = self._session.rule.family == "landscape"
            self._brush.stamp = Stamp(path.name, model, bounds.size, None if coloured else type_name)

        self._session.submit(stages(), f"Reading {path.name}")

    def _ask_to_write(self, title: str, suffixes: tuple[str, ...], accept: Callable[[Path], None]) -> None:
        ties = self._session.opened.ties
        stem = (ties.save_path or ties.origin).stem
        self._session.request = FileRequest(title, suffixes, accept, stem)

    def _record(self, path: Path, flying: bool = False) -> None:
        self.recorder.start(path, self.photographer.resolution, flying)

    def _save_world(self, path: Path, then: Callable[[], None] | None = None) -> None:
        notes = self._viewer.notes()

        def stages() -> Stages:
            document = self._session.opened
            yield Thread.WORKER
            registry.write_snapshot(path, document.world.snapshot(), notes)
            yield Thread.UI
            document.saved(path)
            self._session.messages.post(f"Saved {path}")
            if then is not None:
                then()

        self._session.submit(stages(), f"Saving {path.name}")

    def _save_data(self, path: Path, world: World | None = None) -> Stages:
        yield from self.exporting.write(world or self._session.opened.world, registry.output(path))
        self._session.messages.post(f"Saved {path}")
