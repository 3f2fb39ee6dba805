"""Writes a rule of any family as TOML that is pleasant to edit."""

from typing import Any

import tomlkit

from voxca.core.rule import Rule
from voxca.formats.toml_rule import VERSION

WIDTH = 100
"""A value that would be longer than this on one line is spread over several."""


def dump(rule: Rule) -> str:
    return "\n".join(_section({"version": VERSION} | rule.plain(), ())) + "\n"


def _section(table: dict[str, Any], path: tuple[str, ...]) -> list[str]:
    """The lines of a table: its own keys, and then those that need a header."""
    lines, below = [], []
    for key, value in table.items():
        inner = (*path, tomlkit.key(key).as_string())
        if isinstance(value, dict) and (inner == ("scene",) or len(_inline(value)) > WIDTH):
            below += ["", f"[{'.'.join(inner)}]", *_section(value, inner)]
        elif _is_rows(value) and any(_is_rows(cell) for row in value for cell in row.values()):
            for row in value:
                below += ["", f"[[{'.'.join(inner)}]]", *_section(row, inner)]
        else:
            lines.append(f"{inner[-1]} = {_spread(value)}")
    return lines + below


def _is_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)


def _spread(value: Any) -> str:
    if not isinstance(value, list):
        return _inline(value)
    items = [_inline(item) for item in value]
    if sum(len(item) + 2 for item in items) <= WIDTH and not (_is_rows(value) and len(value) > 1):
        return _inline(value)
    return "[\n" + "".join(f"    {item},\n" for item in items) + "]"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {_inline(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomlkit.item(value).as_string()
