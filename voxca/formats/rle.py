"""Golly's run-length patterns: .rle in 2D and .rle3 in 3D."""

import gzip
import math
import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from voxca.automata.life.rule import LifeRule, from_notation
from voxca.automata.life.surroundings import MAX_CELLS, ROOM, Surroundings
from voxca.core.bricks import Bricks
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array, Point, Size, size_text
from voxca.core.rule import MAX_SIDE
from voxca.core.snapshot import Snapshot
from voxca.formats.disk import warn

_LONGEST_TEXT = 1 << 28
_GOLLY_3D_SIDE = 100
"""The longest side of a world that Golly's 3D.lua opens."""
_LETTERS = [prefix + chr(ord("A") + n) for prefix in ("", *"pqrstuvwxy") for n in range(24)]
"""States from 1 up, where there are more than two."""
_STATES = {"b": 0, ".": 0, "o": 1} | {letters: state for state, letters in enumerate(_LETTERS, 1)}
_OUR_COMMENT = "#C voxca"
"""Opens a comment with what Golly has no words for: a world's size, other edges, a B0 rule that flashes."""

Keys = dict[str, str]


def read_compressed(path: Path) -> Snapshot:
    """An .rle.gz or an .rle3.gz."""
    if Path(path.stem).suffix.lower() not in (".rle", ".rle3"):
        raise VoxcaError(
            "the only compressed files that voxca opens are .rle.gz and .rle3.gz; unpack it first"
        )
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_LONGEST_TEXT)
            if file.read(1):
                raise VoxcaError(f"it unpacks to more than {_LONGEST_TEXT >> 20} MB; use a smaller pattern")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise VoxcaError(f"not a whole gzip file ({error}); if it is plain text, drop the .gz") from None
    return read(text)


def read(text: str) -> Snapshot:
    """The world of a pattern in either format."""
    keys, data = _split(text)
    three_d = "version" in keys or "z" in keys
    if keys.get("version", "1") != "1":
        raise VoxcaError(f"this voxca reads RLE3 version 1, not {keys['version']:.20}; upgrade voxca")
    rule_text, _, grid = keys.get("rule", "3D5..7/6" if three_d else "B3/S23").partition(":")
    rule = from_notation(rule_text if three_d else _spelt_with_letters(rule_text))
    runs = np.fromiter(_runs(data), np.dtype((np.int32, 5)))
    extent = _extent(keys, runs, three_d)
    if rule_text.lower() == "lifehistory":
        runs = _without_history(runs)

    if three_d:
        (side,) = _numbers(keys, "size", (2 * max(extent),))
        size, edges, endless = _numbers(keys, "world", (side, side, side)), "torus", ""
        corner = _numbers(keys, "pos", (0, 0, 0) if "size" in keys else (side // 4,) * 3)
    else:
        size, corner, edges, endless = _flat_world(keys, grid, extent)
    size = _checked(size)
    if not all(0 <= low <= side - n for low, n, side in zip(corner, extent, size, strict=True)):
        raise VoxcaError(
            f"a {size_text(extent)} pattern at {corner} does not fit its {size_text(size)} world; "
            "correct the header"
        )

    state = np.zeros(size[::-1], np.uint8)
    _fill(state[corner[2] :, corner[1] :, corner[0] :], runs, rule.counting.states)
    scene = rule.scene.model_copy(update={"size": size})
    rule = rule.edited(edges=keys.get("edges", edges), scene=scene)
    fields = {
        "state": Bricks.pack(state if three_d else state[:, ::-1]),  # a 2D file's rows run downwards
        "age": Bricks.zeros(state.shape, np.uint8),
    }
    dark = not three_d and keys.get("space") != "flashes"
    extras = Surroundings.parse({"endless": endless, "widens": bool(endless), "dark": dark}).plain()
    return Snapshot(rule, size, scene.seed, _numbers(keys, "gen", (0,))[0], fields, extras)


def _split(text: str) -> tuple[Keys, str]:
    """The header's values, and the runs without white space."""
    keys: Keys = {}
    rows: list[str] = []
    for line in re.finditer(r"\S[^\r\n]*", text):
        content = line[0]
        if content.startswith(("#CXRLE", _OUR_COMMENT)) or (
            not rows and re.match(r"3[Dd]\s|[xX]\s*=", content)
        ):
            parts = re.split(
                r"\b([a-z]+)\s*=", content[:1000].lstrip("#").partition("#")[0], flags=re.IGNORECASE
            )
            keys |= {
                key.lower(): value.strip(", \t") for key, value in zip(parts[1::2], parts[2::2], strict=True)
            }
        elif content.startswith("#r "):
            keys["rule"] = content[3:].strip()
        elif not content.startswith("#"):
            runs, end, _ = content.partition("!")
            rows.append(runs)
            if "x" not in keys and re.search(r"[^\d\sbo$]", runs):
                break
            if end:
                return keys, re.sub(r"\s+", "", "".join(rows))
    if "x" not in keys:
        raise VoxcaError("there is no header line like 'x = 3, y = 3'; check that this is an RLE pattern")
    warn("the pattern has no closing '!', so it may be cut short")
    return keys, re.sub(r"\s+", "", "".join(rows)).rstrip("0123456789")


def _numbers(keys: Keys, key: str, default: tuple[int, ...], signed: bool = False) -> tuple[int, ...]:
    if key not in keys:
        return default
    parts = keys[key].split(",")
    if len(parts) != len(default) or not all(re.fullmatch(r"\s*-?\d{1,18}\s*", part) for part in parts):
        wanted = "a whole number" if len(default) == 1 else f"{len(default)} whole numbers with commas"
        raise VoxcaError(f"the header's {key} is {keys[key]!r:.40}; make it {wanted}")
    numbers = tuple(map(int, parts))
    if min(numbers) < 0 and not signed:
        raise VoxcaError(f"the header's {key} is {keys[key]}; make it 0 or more")
    return numbers


def _checked(sides: tuple[int, ...]) -> Size:
    if max(sides) > MAX_SIDE or math.prod(sides) > MAX_CELLS:
        raise VoxcaError(
            f"the pattern needs {size_text(sides)} cells, and the limit is {MAX_SIDE:,} a side and "
            f"{MAX_CELLS:,} in all; use a smaller one"
        )
    return sides[0], sides[1], sides[2]


def _spelt_with_letters(rule: str) -> str:
    """Golly also writes 2D rules as survival/birth, or survival/birth/states."""
    if rule.lower() in ("life", "lifehistory"):
        return "B3/S23"
    if re.fullmatch(r"(?!MAP|W\d+$|[BSbs]\d)[A-Za-z][\w-]{2,}", rule):
        raise VoxcaError(
            f"{rule!r:.60} is a rule table of Golly's, which voxca does not support; "
            "it runs rules that only count neighbours, like B3/S23"
        )
    bare = re.fullmatch(r"(\d*)/(\d*)(/\d+)?([VHvh]?)", rule)
    return bare.expand(r"B\2/S\1\3\4") if bare else rule


def _flat_world(keys: Keys, grid: str, extent: Size) -> tuple[Size, Point, str, str]:
    """The size, the pattern's corner from the top left, the edges, and the axes that have no end.

    `grid` is like Golly's T100,80, in which 0 stands for no end.
    """
    bounded = re.fullmatch(r"([TP])(\d{1,18})(?:,(\d{1,18}))?", grid.strip().upper() or "P0")
    if not bounded:
        raise VoxcaError(f"the grid {grid!r:.40} is no plain torus (T) or plane (P); take it off the rule")
    bounds = int(bounded[2]), int(bounded[3] or bounded[2])
    room = max(ROOM, min(max(extent) // 2, 512))
    width, height = _numbers(keys, "world", (extent[0] + 2 * room, extent[1] + 2 * room))
    width, height = bounds[0] or width, bounds[1] or height
    left, top = (width - extent[0]) // 2, (height - extent[1]) // 2
    if "pos" in keys:
        x, y = _numbers(keys, "pos", (0, 0), signed=True)
        left = x + width // 2 if bounds[0] or "world" in keys else left
        top = y + height // 2 if bounds[1] or "world" in keys else top
    endless = "x" * (not bounds[0]) + "y" * (not bounds[1])
    return (width, height, 1), (left, top, 0), "torus" if bounded[1] == "T" else "dead", endless


def _runs(data: str) -> Iterator[tuple[int, int, int, int, int]]:
    """The x, y, z, length and state of each run that is not empty."""
    if huge := re.search(r"\d{10}", data):
        raise VoxcaError(f"the run count {huge[0]}... is longer than any world; correct it")
    x = y = z = 0
    for token in re.finditer(r"(\d*)([p-y][A-X]|.)", data):
        count, symbol = int(token[1] or 1), token[2]
        if symbol == "$":
            x, y = 0, y + count
        elif symbol == "/":
            x, y, z = 0, 0, z + count
        elif symbol in _STATES:
            if _STATES[symbol] and count:
                yield x, y, z, count, _STATES[symbol]
            x += count
        else:
            raise VoxcaError(
                f"row {y + 1} of the pattern has {token[0]!r}; a run is a count and b, o, $ or /"
            )
        if x > MAX_SIDE or y > MAX_SIDE or z > MAX_SIDE:
            raise VoxcaError(
                f"the pattern's runs pass the limit of {MAX_SIDE:,} a side; correct their counts"
            )


def _extent(keys: Keys, runs: Array, three_d: bool) -> Size:
    """The size that the header gives, enlarged to hold every run."""
    width, height, depth = (_numbers(keys, axis, (0,))[0] for axis in "xyz")
    stated = _checked((width, height, depth if three_d else 1))
    x, y, z, length, _ = runs.T
    reached = tuple(int(ends.max(initial=1)) for ends in (x + length, y + 1, z + 1))
    if reached[2] > 1 and not three_d:
        raise VoxcaError(
            "a 2D pattern has a '/', which starts another layer; take it out, or add z to the header"
        )
    if 0 in stated:  # as in patterns that were typed by hand
        return _checked(reached)
    if (extent := _checked(tuple(map(max, stated, reached)))) != stated:
        sizes = (size_text(each[: 2 + three_d]) for each in (stated, extent))
        warn("the header gives a size of {}, but the pattern reaches {}; all of it was kept".format(*sizes))
    return extent


def _without_history(runs: Array) -> Array:
    """LifeHistory is Life with marks: its odd states are alive, and 2 and 4 are empty."""
    states = runs[:, -1]
    if (states > 5).any():
        raise VoxcaError(
            "the pattern has LifeHistory's boundary cells (F), which voxca does not support; erase them"
        )
    if (states > 1).any():
        warn("the pattern runs as B3/S23, and LifeHistory's marks and trails were left out")
    runs = runs[states % 2 == 1]
    runs[:, -1] = 1
    return runs


def _fill(pattern: Array, runs: Array, states: int) -> None:
    if len(unknown := runs[runs[:, -1] >= states]):
        _, y, _, _, state = unknown[0].tolist()
        raise VoxcaError(
            f"row {y + 1} of the pattern has '{_LETTERS[state - 1]}', which is state {state}, and the "
            f"rule has only {states} states; write b for an empty cell and o for a live one"
        )
    for x, y, z, length, state in runs:
        pattern[z, y, x : x + length] = state


def write(snapshot: Snapshot, three_d: bool) -> str:
    """A life world as .rle3 or .rle. Its size, edges and generation are kept, but not its cells' ages."""
    rule, (width, height, depth) = snapshot.rule, snapshot.size
    if not isinstance(rule, LifeRule):
        raise VoxcaError(f"RLE holds life patterns, not a {rule.family} world; save it as .voxca or .vox")
    counting = rule.counting
    if (depth > 1) if counting.flat else (counting.states > 2):
        what = "layers of a 2D rule" if counting.flat else "dying states in 3D"
        raise VoxcaError(f"Golly's formats cannot hold {what}; save it as .voxca or .vox")
    if three_d == counting.flat:
        raise VoxcaError(f"{rule.rule} is a {'2D rule; use .rle' if three_d else '3D rule; use .rle3'}")

    state = snapshot.fields["state"].unpack()
    pattern, (x, y, z) = _cropped(state if three_d else state[:, ::-1])
    d, h, w = pattern.shape
    ours = ""
    if three_d:
        first = f"3D version=1 size={max(snapshot.size)} pos={x},{y},{z} gen={snapshot.generation}"
        header = f"x={w} y={h} z={d} rule={counting.golly()}"
        ours += "" if width == height == depth else f" world={width},{height},{depth}"
        if max(snapshot.size) > _GOLLY_3D_SIDE:
            warn(f"Golly opens 3D worlds of up to {_GOLLY_3D_SIDE} a side, so it will refuse this one")
    else:
        first = f"#CXRLE Pos={x - width // 2},{y - height // 2} Gen={snapshot.generation}"
        surroundings = Surroundings.parse(snapshot.extras)
        endless = surroundings.endless if surroundings.widens else ""
        bounds = f"{width * ('x' not in endless)},{height * ('y' not in endless)}"
        grid = "" if endless == "xy" else f":{'T' if rule.edges == 'torus' else 'P'}{bounds}"
        header = f"x = {w}, y = {h}, rule = {counting.golly()}{grid}"
        ours += f" world={width},{height}" if endless else ""
        ours += " space=flashes" if 0 in counting.birth and not surroundings.dark else ""
    if rule.edges == "alive" or (three_d and rule.edges == "dead"):
        ours += f" edges={rule.edges}"
    symbols = ["b", "o"] if counting.states == 2 else [".", *_LETTERS]
    lines = re.findall(r".{0,69}[^\dp-y]", "".join(_tokens(pattern, symbols)))  # whole runs, 70 to a line
    return "\n".join([first, *([_OUR_COMMENT + ours] if ours else []), header, *lines, ""])


def _cropped(state: Array) -> tuple[Array, Point]:
    """The smallest box that holds every cell, and its corner."""
    if not state.any():
        return state[:0, :0, :0], (0, 0, 0)
    z, y, x = (np.flatnonzero(state.any(axis=others)).tolist() for others in ((1, 2), (0, 2), (0, 1)))
    return state[z[0] : z[-1] + 1, y[0] : y[-1] + 1, x[0] : x[-1] + 1], (x[0], y[0], z[0])


def _tokens(pattern: Array, symbols: list[str]) -> Iterator[str]:
    def run(count: int, symbol: str) -> str:
        return f"{count}{symbol}" if count > 1 else symbol * count

    at_y = at_z = 0
    for z, y in np.argwhere(pattern.any(axis=2)).tolist():
        yield run(z - at_z, "/") + run(y - (at_y if z == at_z else 0), "$")
        at_y, at_z = y, z
        row = pattern[z, y]
        starts = np.flatnonzero(np.diff(row, prepend=-1, append=0)).tolist()  # an empty tail has no end
        for start, end in pairwise(starts):
            yield run(end - start, symbols[row[start]])
    yield "!"
