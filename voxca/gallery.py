"""The presets by kind, as `voxca presets` and the window list them."""

import functools
import re
import tomllib
from typing import Any, NamedTuple

from voxca import sources
from voxca.core.resources import data_folder
from voxca.formats import disk

TREES = "Trees"
_HEADINGS = {"landscape": "Landscapes", "sandbox": "Sandboxes", "life": "Life", "river": "Flowing water"}
"""By family."""
_OTHERS = "Others"
_LONG_ARRAY = re.compile(r"^\w+ = \[\n(?:(?!\]).*\n)*+\]\n", re.MULTILINE)
"""Such as the kernels, which are most of a preset's text and slow to parse."""


class Preset(NamedTuple):
    name: str
    description: str


@functools.cache
def by_kind() -> dict[str, list[Preset]]:
    """Those with the most dials come first. No rule is validated, which would take a second."""
    texts = {name: disk.read_text(data_folder("presets") / f"{name}.toml") for name in sources.presets()}
    tables = {name: tomllib.loads(_LONG_ARRAY.sub("", text)) for name, text in texts.items()}
    groups: dict[str, list[Preset]] = {heading: [] for heading in (TREES, *_HEADINGS.values(), _OTHERS)}
    for name, table in sorted(tables.items(), key=lambda each: -len(each[1].get("dials", ()))):
        groups[_heading(table)].append(Preset(name, table.get("description", "")))
    return {heading: group for heading, group in groups.items() if group}


def _heading(table: dict[str, Any]) -> str:
    single = "dials" in table and table.get("scene", {}).get("layout") != "scatter"
    return TREES if table["family"] == "growth" and single else _HEADINGS.get(table["family"], _OTHERS)
