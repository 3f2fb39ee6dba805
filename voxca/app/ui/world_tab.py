"""The panel's section for the seed, the size and where the world is stepped."""

from imgui_bundle import imgui

from voxca.app.facts import Facts
from voxca.app.session import Session
from voxca.app.ui import widgets
from voxca.app.ui.theme import Icon
from voxca.compute.backends import BACKENDS
from voxca.core.errors import VoxcaError
from voxca.core.grid import parse_size, size_text


def _seed(text: str) -> int:
    if not text.strip().isdecimal():
        raise VoxcaError(f"'{text}' is not a seed; write it like 42")
    return int(text)


def _size(text: str) -> tuple[int, ...]:
    if (sides := parse_size(text)) is None:
        raise VoxcaError(f"'{text}' is not a size; write it like 256, 256x128x256 or 640x360")
    return sides


def draw(session: Session, facts: Facts) -> None:
    with session.messages.catching():
        dice = widgets.em(2.1)
        spare = dice + imgui.get_style().item_spacing.x
        seed = widgets.entry("Seed", str(facts.seed), "The same seed gives the same world.", spare)
        imgui.same_line()
        if widgets.button(Icon.DICE, "A new seed (N)", dice):
            session.reseed()
        size = widgets.entry("Size", size_text(facts.size), "In cells: 256, 256x128x256 or 640x360.")
        if seed is not None:
            session.reset(seed=_seed(seed))
        if size is not None:
            session.reset(size=_size(size))
    hint = f"Where the world is stepped; a change keeps its state. Now: {facts.device}."
    if backend := widgets.segments("Back end", list(BACKENDS), facts.backend, hint):
        session.set_backend(backend)
    if facts.dispatches and facts.backend != "cpu":
        hint = "How the GPU's work is laid out. All give the same result."
        if dispatch := widgets.segments("Dispatch", ["auto", *facts.dispatches], facts.dispatch, hint):
            session.set_dispatch(dispatch)
