"""Reads a kernel file. Its `#pragma` lines declare its arguments, which each back end spells its own way."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from voxca.core.grid import BRICK
from voxca.core.resources import define_lines, device_source

_PRAGMA = re.compile(r"^#pragma (group|buffer|readonly|scalar|shared|volume) ([^/\n]*).*$", re.MULTILINE)


class Argument(NamedTuple):
    kind: str
    type: str
    name: str
    length: str = ""
    """Of a shared array."""


@dataclass(frozen=True)
class KernelSource:
    name: str
    defines: str
    body: str
    group: tuple[int, ...]
    arguments: tuple[Argument, ...]
    volumes: tuple[str, ...]

    @property
    def buffers(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.kind in ("buffer", "readonly")]


def read_kernel(
    name: str, generated: dict[str, str] | None, defines: dict[str, int | float | str]
) -> KernelSource:
    text = device_source("kernels", name, generated)
    group = (64, 1, 1)
    arguments = []
    volumes = []
    for kind, rest in _PRAGMA.findall(text):
        words = rest.replace(",", " ").split()
        if kind == "group":
            x, y, z = (int(defines.get(word, word)) for word in [*words, "1", "1"][:3])
            group = (x, y, z)
        elif kind == "volume":
            volumes += words
        elif kind == "shared":
            array, length = rest.strip().split(" ", 1)[1].removesuffix("]").split("[", 1)
            arguments.append(Argument(kind, words[0], array, length))
        else:
            arguments += [Argument(kind, words[0], word) for word in words[1:]]
    constants = define_lines({"BRICK": BRICK, **defines})
    return KernelSource(name, constants, _PRAGMA.sub("", text), group, tuple(arguments), tuple(volumes))
