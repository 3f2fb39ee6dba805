"""Writes a rule of any family as TOML that is pleasant to edit."""

import difflib
from typing import Any

import tomlkit

from voxca.core.rule import Rule
from voxca.formats.toml_rule import parse
from voxca.formats.toml_text import VERSION

WIDTH = 100
"""A value that would be longer than this on one line is spread over several."""


def dump(rule: Rule) -> str:
    """A rule that remembers its file is written as that file, with only its edits made."""
    if (text := rule.text) is None:
        return "\n".join(_section({"version": VERSION} | rule.plain(), ())) + "\n"
    document = tomlkit.parse(text)
    _patch_table(document, parse(text).plain(), rule.plain())
    return tomlkit.dumps(document)


def _patch_table(table: Any, old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        table.pop(key, None)
    for key, value in new.items():
        if key in old and old[key] == value:
            continue
        if key in old and key in table and isinstance(value, dict):
            _patch_table(table[key], old[key], value)
        elif key in old and key in table and _is_rows(value) and _is_rows(old[key]):
            _patch_rows(table[key], old[key], value)
        else:
            table[key] = _value(value)


def _patch_rows(rows: Any, old: list[dict[str, Any]], new: list[dict[str, Any]]) -> None:
    matcher = difflib.SequenceMatcher(None, list(map(repr, old)), list(map(repr, new)), autojunk=False)
    for _, start, end, first, last in reversed(matcher.get_opcodes()):
        paired = min(end - start, last - first)
        for step in range(paired):
            _patch_table(rows[start + step], old[start + step], new[first + step])
        for place in reversed(range(start + paired, end)):
            del rows[place]
        for step in range(paired, last - first):
            row = new[first + step]
            rows.insert(start + step, _value(row) if isinstance(rows, tomlkit.items.Array) else row)


def _value(value: Any) -> Any:
    return tomlkit.value(_inline(value))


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
