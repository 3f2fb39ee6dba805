"""The menu of how the world is stepped and drawn, none of which changes a result."""

from imgui_bundle import imgui

from voxca.app.session.status import WorldStatus
from voxca.app.state import State
from voxca.app.ui import widgets
from voxca.compute.backends import BACKENDS
from voxca.render.settings import VIEWS

_NAME = "engine"
_SWITCHES = {
    "brickmap": "Lets rays skip empty space. Off, they step through every cell.",
    "greedy": "The mesh renderer merges neighbouring faces.",
}


def show() -> None:
    imgui.open_popup(_NAME)


def draw(state: State, status: WorldStatus) -> None:
    session, viewer = state.session, state.viewer
    imgui.set_next_window_size((widgets.em(26), 0))
    if not imgui.begin_popup(_NAME):
        return
    widgets.heading("Stepping")
    if backend := widgets.segments("Back end", list(BACKENDS), status.backend, "A change keeps the state."):
        session.set_backend(backend)
    if status.dispatches and status.backend != "cpu":
        hint = "How the GPU's work is laid out. All give the same result."
        if dispatch := widgets.segments("Dispatch", ["auto", *status.dispatches], status.dispatch, hint):
            session.set_dispatch(dispatch)
    widgets.note(status.device)
    if not viewer.flat:
        widgets.heading("Drawing")
        hint = "Cost is the number of steps that each ray takes."
        if view := widgets.segments("Show", VIEWS, viewer.settings.view, hint):
            viewer.change(view=view)
        for name, hint in _SWITCHES.items():
            if widgets.checkbox(name.capitalize(), getattr(viewer.settings, name), hint):
                viewer.change(**{name: not getattr(viewer.settings, name)})
    imgui.end_popup()
