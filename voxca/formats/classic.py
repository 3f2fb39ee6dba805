"""Classic kernel files: the 16 kernels of air, flesh, leaf and bark as lines of numbers."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from voxca.automata.growth.rule import CLASSIC_COLOURS, GrowthRule
from voxca.automata.growth.taps import MAX_OFFSET, MAX_WEIGHT
from voxca.core.errors import VoxcaError
from voxca.core.grid import Array
from voxca.core.rule import Rule
from voxca.formats.disk import warn

NAMES = tuple(CLASSIC_COLOURS)
_PAIRS = len(NAMES) ** 2
_SEPARABLE_LINES = 3 * _PAIRS
_WIDEST = 2 * MAX_OFFSET + 1
_MOST_LINES = _PAIRS * _WIDEST**2
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_PADDING = ' \t\f\r\N{NO-BREAK SPACE},;"'
_MOST_WARNINGS = 10

Lines = dict[int, str]


def read(text: str) -> GrowthRule:
    lines = _data_lines(text)
    separator = _separator(lines)
    doubts: list[str] = []
    rows = {
        number: [_value(word, number, doubts) for word in _words(line, number, separator)]
        for number, line in lines.items()
    }
    rule = GrowthRule.classic(_kernels(rows))
    for doubt in doubts[:_MOST_WARNINGS]:
        warn(doubt)
    return rule


def _data_lines(text: str) -> Lines:
    """By line number. A spreadsheet pads blank lines with separators, and may quote a comment."""
    bare = enumerate((line.partition("#")[0] for line in text.split("\n")), 1)
    filled = ((number, line) for number, line in bare if line.strip(_PADDING))
    lines = dict(itertools.islice(filled, _MOST_LINES + 1))
    if not lines:
        raise VoxcaError("there are no numbers in it; a kernel file holds 16 kernels, as lines of numbers")
    if len(lines) > _MOST_LINES:
        raise VoxcaError(f"it has too many lines for kernels at most {_WIDEST} wide; trim it")
    return lines


def _separator(lines: Lines) -> str | None:
    """None for white space. Unless the separator is a comma, a comma is a decimal point."""
    if any(";" in line for line in lines.values()):
        return ";"
    spaced = sum(bool(re.search(r"[^\s,]\s+[^\s,]", line)) for line in lines.values())
    with_commas = sum("," in line for line in lines.values())
    return "," if with_commas > len(lines) / 2 > spaced else None


def _words(line: str, number: int, separator: str | None) -> list[str]:
    if len(line) > 100 * _WIDEST:
        raise VoxcaError(f"line {number} is too long; a line holds at most {_WIDEST} numbers")
    line = line.strip().strip(",;")
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if separator else [line]
    words = (word for cell in cells for word in cell.replace('"', "").split())
    numbers = [word.rstrip(",") for word in words if word != ","]
    if len(numbers) > _WIDEST:
        raise VoxcaError(
            f"line {number} has {len(numbers)} words; a kernel is at most {_WIDEST} wide, so trim it"
        )
    return numbers


def _value(word: str, number: int, doubts: list[str]) -> float:
    match = _NUMBER.match(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    if not match:
        raise VoxcaError(
            f"line {number}: {word!r:.30} is not a number; correct it, or put # before a comment"
        )
    value = float(match[0])
    if abs(value) > MAX_WEIGHT:
        raise VoxcaError(f"line {number}: {word:.30} is too large; a weight is at most {MAX_WEIGHT:g}")
    if match.end() < len(word):
        doubts.append(f"line {number}: {word!r:.30} is not a proper number, and was read as {value}")
    return value


def _kernels(rows: dict[int, list[float]]) -> list[Array]:
    """[write, read, z, y, x] for each pass."""
    side = Counter(map(len, rows.values())).most_common(1)[0][0]
    for number, row in rows.items():
        if len(row) != side:
            raise VoxcaError(f"line {number} has {len(row)} numbers where the others have {side}; even it up")
    values = np.array(list(rows.values()), np.float32)
    if len(rows) == _PAIRS * side**2:
        return [values.reshape(4, 4, side, side, side)]
    if len(rows) != _SEPARABLE_LINES:
        raise VoxcaError(
            f"it has {len(rows)} lines of {side} numbers, ending at line {max(rows)}; cube kernels need "
            f"{_PAIRS * side**2} lines and separable ones {_SEPARABLE_LINES}, so add or remove some"
        )
    x, y, z = values.reshape(4, 4, 3, side).transpose(2, 0, 1, 3)
    return [x.reshape(4, 4, 1, 1, side), y.reshape(4, 4, 1, side, 1), z.reshape(4, 4, side, 1, 1)]


def write(rule: Rule) -> str:
    """The narrowest file that steps exactly as `rule` does."""
    if not isinstance(rule, GrowthRule):
        raise _unfit(f"a {rule.family} rule")
    kernels = _dense_kernels(rule)
    if rule.scene.layout != "trunk":
        warn("a classic file holds only kernels, so it starts from a trunk, not from this rule's scene")
    return "".join(f"{line}\n" for line in _lines(kernels))


def _unfit(what: str) -> VoxcaError:
    return VoxcaError(f"a classic kernel file cannot hold {what}; save the rule as .toml")


def _dense_kernels(rule: GrowthRule) -> Array:
    """[pass, write, read, z, y, x]"""
    if not rule.channel_names == rule.type_names == NAMES:
        raise _unfit(f"hidden channels, or any but {', '.join(NAMES)}")
    if len(rule.passes) > len(rule.sums):
        raise _unfit("steering")
    if any(any(each.bias) for each in rule.passes):
        raise _unfit("a bias")
    reach = max((abs(d) for each in rule.passes for tap in each.taps for d in tap.offset), default=1) or 1
    kernels = np.zeros((len(rule.passes), 4, 4, *[2 * reach + 1] * 3), np.float32)
    for kernel, each in zip(kernels, rule.passes, strict=True):
        for tap in each.taps:
            cell = (tap.write, tap.read, *(d + reach for d in tap.offset[::-1]))
            if tap.windowed:
                raise _unfit("chance windows")
            if tap.gate or tap.competes:
                raise _unfit("max channels, or taps that do more than multiply")
            if kernel[cell]:
                raise _unfit("two taps at one offset")  # their sum would round differently
            kernel[cell] = tap.weight
    return kernels


def _lines(kernels: Array) -> Iterator[str]:
    def line(weights: Array) -> str:
        return " ".join(np.format_float_positional(weight, trim="-") for weight in weights)

    mid = kernels.shape[-1] // 2
    for write, read in np.ndindex(4, 4):
        yield f"# {NAMES[write]} <- {NAMES[read]}"
        if len(kernels) == 1:
            for block in kernels[0, write, read]:
                yield from (*map(line, block), "")
        else:
            x, y, z = kernels[:, write, read]
            yield from (line(x[mid, mid]), line(y[mid, :, mid]), line(z[:, mid, mid]), "")
