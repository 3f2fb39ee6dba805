"""Tones: several colours for one type, chosen from a cell's place in the crown. They cost no channels."""

from typing import Annotated

from pydantic import Field

from voxca.automata.growth.formulas import NUMBER, DialledColour, Row

MAX_TONES = 7

Share = Annotated[float, Field(ge=-8, le=8), *NUMBER]
Length = Annotated[float, Field(ge=1, le=4096), *NUMBER]


class Tones(Row):
    """A cell's score starts at a half, and runs from the first colour at 0 to the last at 1."""

    colours: Annotated[tuple[DialledColour, ...], Field(min_length=2, max_length=MAX_TONES)]
    depth: Share = 0.0
    """How much higher a cell scores on top of the crown than deep within it."""
    patch: Share = 0.0
    """How much the score varies from patch to patch."""
    size: tuple[Length, Length, Length] = (5.0, 5.0, 5.0)
    """Of a patch, in cells."""
    height: Share = 0.0
    """How much higher a cell scores at the top of the scene than on the floor."""
