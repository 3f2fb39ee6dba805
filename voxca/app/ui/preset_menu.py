"""The gallery of presets, with a box that filters them and that also takes a life rule string."""

from imgui_bundle import imgui

from voxca import gallery
from voxca.app.session.session import Session
from voxca.app.ui import pictures, widgets
from voxca.app.ui.widgets import em


class PresetMenu:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._typed = ""

    def draw(self) -> None:
        document = self._session.opened
        title = document.origin.name + "  (edited)" * document.unsaved
        imgui.set_next_item_width(-1)
        screen = imgui.get_io().display_size
        size = imgui.ImVec2(min(em(66), screen.x - em(2)), min(em(50), screen.y - em(6)))
        imgui.set_next_window_size_constraints(imgui.ImVec2(size.x, 0), size)
        if not imgui.begin_combo("##Preset", title):
            widgets.tip(self._session.rule.description)
            return
        if imgui.is_window_appearing():
            self._typed = ""
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        prompt = "Find a preset, or type a life rule such as B36/S23 or 4/4/5/M"
        _, self._typed = imgui.input_text_with_hint("##Find", prompt, self._typed)
        word = self._typed.strip()
        groups = {
            kind: matches
            for kind, group in gallery.by_kind().items()
            if (matches := [each for each in group if word.lower() in " ".join((kind, *each)).lower()])
        }
        found = [each for group in groups.values() for each in group]
        if word and imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter):
            best = min(found, key=lambda each: (each.name != word, word not in each.name), default=None)
            self._open(best.name if best else word)
        for kind, group in groups.items():
            widgets.heading(kind)
            tiles = [pictures.preset_tile(each, document.origin.name) for each in group]
            if (clicked := pictures.grid(tiles, max(int(size.x / em(5.9)), 1))) is not None:
                self._open(tiles[clicked].name)
        if not found:
            widgets.note(f"No preset matches. Enter opens '{word}' as a rule or a file.")
        imgui.end_combo()

    def _open(self, source: str) -> None:
        self._session.open(source)
        imgui.close_current_popup()
