"""The panel's section for the seed, the size and where the world is stepped."""

import re

from imgui_bundle import imgui

from voxca.app.facts import Facts
from voxca.app.session import Session
from voxca.app.ui import widgets
from voxca.app.ui.theme import Icon
from voxca.compute.backends import BACKENDS
from voxca.core.errors import VoxcaError
from voxca.core.grid import size_text


def _numbers(text: str, what: str, example: str) -> tuple[int, ...]:
    words = re.split(r"[\sx,*\u00d7]+", text.strip().lower())
    if not all(word.isdecimal() for word in words):
        raise VoxcaError(f"'{text}' is not a {what}; write it like {example}")
    return tuple(map(int, words))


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
            session.reset(seed=_numbers("".join(seed.split()), "seed", "42")[0])
        if size is not None:
            session.reset(size=_numbers(size, "size", "256, 256x128x256 or 640x360"))
    hint = f"Where the world is stepped; a change keeps its state. Now: {facts.device}."
    if backend := widgets.segments("Back end", list(BACKENDS), facts.backend, hint):
        session.set_backend(backend)
    if facts.dispatches and facts.backend != "cpu":
        hint = "How the GPU's work is laid out. All give the same result."
        if dispatch := widgets.segments("Dispatch", ["auto", *facts.dispatches], facts.dispatch, hint):
            session.set_dispatch(dispatch)
