"""Gives every command a key on any keyboard layout.

A key's *place* is its name on a US keyboard. Flight and the digits go by place. Any other command goes to the
key that has its letter, or if there is none free, to its US place or the next free key after that.
"""

from voxca.app.input.keys import CHORDS, FLIGHT

SIGNS = {
    "minus": "-",
    "equal": "=",
    "left_bracket": "[",
    "right_bracket": "]",
    "semicolon": ";",
    "apostrophe": "'",
    "comma": ",",
    "period": ".",
    "slash": "/",
}
US = {letter: letter for letter in "qwertyuiopasdfghjklzxcvbnm"} | SIGNS
"""What is printed in each place."""


def command_places(printed: dict[str, str]) -> dict[str, str]:
    """The place of each command's key, given what is printed in each place of `US`."""
    free = [place for place in US if place not in FLIGHT]
    commands = [name for name in free if name in CHORDS]
    by_print = {printed[place]: place for place in free}
    places = {name: by_print[US[name]] for name in commands if US[name] in by_print}
    for name in commands:
        if name not in places and name not in places.values():
            places[name] = name
    for name in commands:
        onward = free[free.index(name) :] + free
        places.setdefault(name, next(place for place in onward if place not in places.values()))
    return places
