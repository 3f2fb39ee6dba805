"""Input as plain data. Positions are in window units from the top left."""

from dataclasses import dataclass
from typing import Literal

Position = tuple[float, float]
MouseButton = Literal["left", "right", "middle"]


@dataclass(frozen=True)
class Key:
    name: str
    """Such as `z`, `space` or `f1`. With Ctrl it is what is printed on the key; without, `layout` decides."""
    place: str
    """The key in that place on a US keyboard, so that WASD is a cluster on any layout."""
    down: bool = True
    repeat: bool = False
    ctrl: bool = False
    shift: bool = False


@dataclass(frozen=True)
class Text:
    character: str


@dataclass(frozen=True)
class Move:
    position: Position


@dataclass(frozen=True)
class Button:
    button: MouseButton
    down: bool


@dataclass(frozen=True)
class Wheel:
    notches: float


@dataclass(frozen=True)
class Drop:
    path: str


@dataclass(frozen=True)
class Close:
    pass


Event = Key | Text | Move | Button | Wheel | Drop | Close
