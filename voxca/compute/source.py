"""Reads a kernel file. Its `#pragma` lines declare its arguments, which each back end spells its own way."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from voxca.core.grid import BRICK
from voxca.core.resources import define_lines, device_source

_PRAGMA = re.compile(
    r"^#pragma (group|buffer|readonly|scalar|shared|volume|readonly_volume) ([^/\n]*).*$",
    re.MULTILINE,
)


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
    written_volumes: tuple[str, ...]

    @property
    def buffers(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.kind in ("buffer", "readonly")]


def read_kernel(
    name: str, generated: Mapping[str, str] | None, defines: Mapping[str, int | float | str]
) -> KernelSource:
    """A buffer declared as `name[COUNT]` stands for `name0`, `name1` and so on, where COUNT is a define."""
    return _read(name, tuple((generated or {}).items()), define_lines({"BRICK": BRICK, **defines}))


@functools.lru_cache(maxsize=128)
def _read(name: str, generated: tuple[tuple[str, str], ...], constants: str) -> KernelSource:
    text = device_source("kernels", name, dict(generated))
    defines = dict(line.split(" ", 2)[1:] for line in constants.splitlines())
    group = (64, 1, 1)
    arguments = []
    volumes: dict[str, bool] = {}
    for kind, rest in _PRAGMA.findall(text):
        words = rest.replace(",", " ").split()
        if kind == "group":
            x, y, z = (int(defines.get(word, word)) for word in [*words, "1", "1"][:3])
            group = (x, y, z)
        elif kind.endswith("volume"):
            volumes |= dict.fromkeys(words, kind == "volume")
        elif kind == "shared":
            array, length = rest.strip().split(" ", 1)[1].removesuffix("]").split("[", 1)
            arguments.append(Argument(kind, words[0], array, length))
        else:
            for word in words[1:]:
                stem, _, count = word.removesuffix("]").partition("[")
                names = [f"{stem}{number}" for number in range(int(defines[count]))] if count else [word]
                arguments += [Argument(kind, words[0], each) for each in names]
    written = tuple(volume for volume in volumes if volumes[volume])
    return KernelSource(
        name, constants, _PRAGMA.sub("", text), group, tuple(arguments), tuple(volumes), written
    )
