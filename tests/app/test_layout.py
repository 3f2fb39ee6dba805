import pytest

from voxca.app.input.keys import CHORDS, FLIGHT
from voxca.app.input.layout import US, command_places

ROWS = "-= qwertyuiop[] asdfghjkl;' zxcvbnm,./"
LAYOUTS = {
    "us": ROWS,
    "colemak": "-= qwfpgjluy;[] arstdhneio' zxcvbkm,./",
    "dvorak": "[] ',.pyfgcrl/= aoeuidhtns- ;qjkxbmwvz",
    "german": "ß` qwertzuiopü+ asdfghjklöä yxcvbnm,.-",
    "french": ")= azertyuiop^$ qsdfghjklmù wxcvbn,;:!",
    "greek": "-= ;ςερτυθιοπ[] ασδφγηξκλ΄' ζχψωβνμ,./",  # noqa: RUF001
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_command_has_a_key_of_its_own_and_keeps_its_letter_if_it_can(name):
    printed = {place: LAYOUTS[name][ROWS.index(sign)] for place, sign in US.items()}
    places = command_places(printed)
    assert places.keys() == US.keys() & CHORDS.keys()
    assert len(set(places.values()) - FLIGHT.keys()) == len(places)
    at_hand = {sign for place, sign in printed.items() if place not in FLIGHT}
    assert all(printed[place] == US[command] for command, place in places.items() if US[command] in at_hand)
    if name == "german":
        assert places["right_bracket"] == "right_bracket"
