"""The dialog that picks a file to open or to write. It is drawn here, so it needs nothing of the desktop."""

from contextlib import suppress
from pathlib import Path

from imgui_bundle import imgui

from voxca.app.session.requests import FileRequest
from voxca.app.ui import theme, widgets
from voxca.app.ui.theme import Icon
from voxca.app.ui.widgets import button, em
from voxca.core.errors import VoxcaError
from voxca.formats import disk, registry


class Browser:
    def __init__(self, request: FileRequest, folder: Path) -> None:
        self.request, self.folder = request, folder
        self.chosen: Path | None = None
        self.cancelled = False
        self._writing = request.stem is not None
        self._suffix = request.suffixes[0]
        self._name = f"{request.stem}{self._suffix}" if self._writing else ""
        self._entries: list[tuple[str, bool]] = []
        """Each name, and whether it is a folder."""
        self._problem = ""
        self._replacing: str | None = None
        """The name that the user has been warned about."""
        self._wants_focus = True
        self._enter(folder)

    def draw(self) -> None:
        self._places()
        spare = (3 if self._writing else 2) * imgui.get_frame_height_with_spacing() + em(2.6)
        imgui.push_style_color(imgui.Col_.child_bg.value, theme.colour(theme.PANEL))
        flags = imgui.ChildFlags_.always_use_window_padding.value
        if imgui.begin_child("entries", imgui.ImVec2(0, -spare), flags):
            self._list()
        imgui.end_child()
        imgui.pop_style_color()
        name = widgets.row("Name")
        if self._wants_focus:
            imgui.set_keyboard_focus_here()
            self._wants_focus = False
        flags = imgui.InputTextFlags_.enter_returns_true.value | imgui.InputTextFlags_.auto_select_all.value
        entered, self._name = imgui.input_text(name, self._name, flags)
        if self._writing:
            self._formats()
        replacing = self._replacing == self._name
        if (
            button("Replace" if replacing else "Save" if self._writing else "Open", width=em(7), lit=True)
            or entered
        ):
            self._submit()
        imgui.same_line()
        self.cancelled = button("Cancel", width=em(7)) or imgui.is_key_pressed(imgui.Key.escape)
        if replacing:
            widgets.note("That file exists. Press Enter again to replace it.", theme.WARNING)
        elif self._problem:
            widgets.note(self._problem, theme.ERROR)

    def _places(self) -> None:
        for icon, hint, folder in (
            (Icon.UP, "The folder above", self.folder.parent),
            (Icon.HOME, "Home", Path.home()),
        ):
            if button(icon, hint, em(2.1)):
                self._enter(folder)
            imgui.same_line()
        imgui.text(str(self.folder))

    def _list(self) -> None:
        if not self._entries:
            widgets.note(f"No {', '.join(self.request.suffixes)} files here.")
        entries, clipper = self._entries, imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for name, is_folder in entries[clipper.display_start : clipper.display_end]:
                label = f"{Icon.FOLDER if is_folder else Icon.FILE}  {name}"
                flags = imgui.SelectableFlags_.allow_double_click.value
                flags |= imgui.SelectableFlags_.no_auto_close_popups.value
                if imgui.selectable(label, name == self._name, flags)[0]:
                    self._click(name, is_folder, imgui.is_mouse_double_clicked(0))

    def _click(self, name: str, is_folder: bool, double: bool) -> None:
        if is_folder and not double:
            self._enter(self.folder / name)
        elif not is_folder and not double:
            self._name, self._wants_focus = name, True
        elif name == self._name:
            self._submit()

    def _formats(self) -> None:
        labels = {f"{each}   {registry.WRITERS[each].description}": each for each in self.request.suffixes}
        typed = Path(self._name).suffix.lower()
        self._suffix = typed if typed in self.request.suffixes else self._suffix
        current = next(label for label, suffix in labels.items() if suffix == self._suffix)
        if label := widgets.combo("Format", list(labels), current):
            self._name = (self._name[: -len(typed)] if typed == self._suffix else self._name) + labels[label]

    def _enter(self, folder: Path) -> None:
        try:
            with disk.named(folder):
                found = [
                    (each.name, each.is_dir()) for each in folder.iterdir() if not each.name.startswith(".")
                ]
        except VoxcaError as error:
            self._problem = str(error)
            return
        wanted = [
            (name, is_folder)
            for name, is_folder in found
            if name.isprintable() and (is_folder or name.lower().endswith(self.request.suffixes))
        ]
        self._entries = sorted(wanted, key=lambda entry: (not entry[1], entry[0].casefold()))
        self.folder, self._problem, self._wants_focus = folder.resolve(), "", True
        self._replacing = None

    def _typed_path(self) -> Path:
        path = Path(self._name.strip())
        with suppress(RuntimeError):  # ~name of a user who does not exist
            path = path.expanduser()
        return self.folder / path

    def _submit(self) -> None:
        path, self._wants_focus = self._typed_path(), True
        try:
            with disk.named(path):
                is_folder, exists = path.is_dir(), path.exists()
            if is_folder:
                self._enter(path)
                self._name = f"{self.request.stem}{self._suffix}" if self._writing else ""
            elif self._writing:
                self._choose_to_write(path)
            elif exists:
                self.chosen = path
            else:
                raise VoxcaError(f"{path}: there is no such file; check the name")
        except VoxcaError as error:
            self._problem = str(error)

    def _choose_to_write(self, path: Path) -> None:
        if path.suffix.lower() not in registry.WRITERS:
            path = path.with_name(path.name + self._suffix)
        if path.suffix.lower() not in self.request.suffixes:
            raise VoxcaError(f"{path.name}: choose one of {', '.join(self.request.suffixes)}")
        registry.output(path)
        if path.exists() and self._name != self._replacing:
            self._replacing = self._name
        else:
            self.chosen = path
