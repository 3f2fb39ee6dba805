"""The first key of each kind of random draw, so that no two kinds share their numbers."""

OPENING, BLOWING, DROPPING, SIZING = range(1, 5)
LIFE, ROTTING = 11, 12
COVER, WEATHER, RAIN, BOLT = range(21, 25)


def rounded(mean: float, draw: int) -> int:
    """Up or down, by a draw of 32 bits, so that the mean is kept."""
    return int(mean + draw / 2**32)
