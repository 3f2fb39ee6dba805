"""The panel's section for the seed and the size."""

from imgui_bundle import imgui

from voxca.app.session.session import Session, random_seed
from voxca.app.session.status import WorldStatus
from voxca.app.ui import widgets
from voxca.app.ui.theme import Icon
from voxca.core.errors import VoxcaError
from voxca.core.grid import parse_size, size_text


def draw(session: Session, status: WorldStatus) -> None:
    with session.messages.catching():
        if (seed := seed_row(status.seed)) is not None:
            session.reset(seed=seed)
    with session.messages.catching():
        text = widgets.entry("Size", size_text(status.size), "In cells: 256, 256x128x256 or 640x360.")
        if text is not None:
            if (sides := parse_size(text)) is None:
                raise VoxcaError(f"'{text}' is not a size; write it like 256, 256x128x256 or 640x360")
            session.reset(size=sides)


def seed_row(seed: int) -> int | None:
    """Returns a seed that was typed or drawn at random."""
    width = widgets.em(2.1)
    spare = width + imgui.get_style().item_spacing.x
    text = widgets.entry("Seed", str(seed), "The same seed gives the same world.", spare)
    imgui.same_line()
    if widgets.button(Icon.DICE, "A new seed (N)", width):
        return random_seed()
    if text is not None and not text.strip().isdecimal():
        raise VoxcaError(f"'{text}' is not a seed; write it like 42")
    return None if text is None else int(text)
