"""What ships with voxca: its version, and its kernels, shaders and presets, with their includes expanded."""

import functools
import re
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_INCLUDE = re.compile(r'#include\s+"(.+)"')


@functools.cache
def version() -> str:
    from importlib import metadata  # it is slow to import

    try:
        return metadata.version("voxca")
    except metadata.PackageNotFoundError:
        return "(not installed)"


def data_folder(name: str) -> Path:
    """`kernels`, `shaders` or `presets`: inside an installed package, or beside it in a checkout."""
    installed = _PACKAGE / "_data"
    return (installed if installed.is_dir() else _PACKAGE.parent) / name


def device_source(folder: str, name: str, generated: dict[str, str] | None = None) -> str:
    """A file of device code, with each `#include "path"` expanded once. `generated` supplies extra files."""
    seen: set[str] = set()

    def expand(path: str) -> str:
        if path in seen:
            return ""
        seen.add(path)
        text = (generated or {}).get(path)
        if text is None:
            text = (data_folder(folder) / path).read_text(encoding="utf-8")
        lines = ["#line 1"]
        for number, line in enumerate(text.splitlines(), 1):
            include = _INCLUDE.match(line)
            lines.append(f"{expand(include[1])}\n#line {number + 1}" if include else line)
        return "\n".join(lines)

    return expand(name)


def define_lines(defines: dict[str, int | float | str]) -> str:
    """Constants from Python as preprocessor lines."""

    def literal(value: int | float | str) -> str:
        if isinstance(value, float):
            return f"({value:.9e}f)"
        return value if isinstance(value, str) else str(int(value))

    return "".join(f"#define {name} {literal(value)}\n" for name, value in defines.items())
