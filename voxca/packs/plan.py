"""Works out the items of a batch, and refuses a mistake before any of them is made."""

import itertools
import json
import math
import os
import pickle
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from voxca import sources
from voxca.automata.growth.directing import directed
from voxca.automata.registry import parse_rule
from voxca.core import arguments
from voxca.core.errors import VoxcaError, unknown
from voxca.core.rule import MAX_SEED, Rule
from voxca.core.snapshot import Snapshot
from voxca.formats import disk, registry
from voxca.packs.items import Item, Recipe, file_digest
from voxca.packs.manifest import NAME, Manifest
from voxca.recording import check_options

MOST_ITEMS = 100_000


@dataclass
class Plan:
    manifest: Manifest
    items: list[Item] = field(default_factory=list)
    _pickles: dict[tuple, bytes] = field(default_factory=dict)

    def add(self, recipe: Recipe, origin: Rule | Snapshot) -> None:
        key = (recipe.contents, *recipe.dials.items())
        if key not in self._pickles:
            with disk.named(recipe.source):
                self._pickles[key] = pickle.dumps(directed(origin, recipe.dials or None))
        paths = tuple(Path(os.path.normpath(self.manifest.folder / name)) for name in recipe.out)
        self.items.append(Item(recipe, self._pickles[key], paths))


def combinations(
    given: Any, out: Any, seeds: Any, dials: Any, size: Any, steps: Any, options: dict[str, Any]
) -> Plan:
    """Every source, with every setting of the dials, with every seed. The arguments are those of `batch`."""
    names, patterns = _several(given, "sources", _name), _several(out, "out", _name)
    seeds = [None] if seeds is None else _several(seeds, "seeds", _seed)
    arguments.instance(dials, Mapping, "dials are a dict like {'height': [24, 64]}")
    values = {
        name: _several(each, f"dial {name!r}", partial(_dial_value, name)) for name, each in dials.items()
    }
    if (count := len(names) * len(seeds) * math.prod(map(len, values.values()))) > MOST_ITEMS:
        raise VoxcaError(f"that is {count:,} worlds, and a batch makes at most {MOST_ITEMS:,}; split it")
    if steps is not None:
        steps = arguments.whole_number(steps, "steps", 2**31 - 1)
    if size is not None:
        sides = arguments.full_size(size, (1, 1, 1), overhead=False)  # a flat world's are as they were given
        size = sides[: len(list(size))] if np.iterable(size) else sides[0]
    options = _checked_options(options, patterns)

    # The manifest goes in the deepest folder that holds every file.
    folder = os.path.commonpath([Path(each.partition("{")[0] + "_").absolute().parent for each in patterns])
    plan = Plan(Manifest(Path(os.path.normpath(folder))))
    for name in names:
        origin = sources.read(name)
        usual = origin.scene if isinstance(origin, Rule) else origin
        contents = plan.manifest.keep_rule(origin) if isinstance(origin, Rule) else file_digest(Path(name))
        source = name if isinstance(origin, Rule) else plan.manifest.relative(name)
        fixed = {
            "source": source,
            "contents": contents,
            "size": size,
            "steps": steps,
            "options": options,
        }
        for *setting, seed in itertools.product(*values.values(), seeds):
            chosen, seed = dict(zip(values, setting, strict=True)), usual.seed if seed is None else seed
            fields = chosen | {"source": sources.short_name(name), "seed": seed}
            files = [plan.manifest.relative(_filled(pattern, fields)) for pattern in patterns]
            plan.add(Recipe.model_validate(fixed | {"seed": seed, "dials": chosen, "out": files}), origin)
    return plan


def from_manifest(path: Path) -> Plan:
    """The items that a manifest lists, with the rules that it holds."""
    if path.name != NAME or not path.is_file():
        raise VoxcaError(f"{path}: this is not a batch's {NAME}; name one, or give sources and out")
    plan = Plan(Manifest(path.absolute().parent))
    origins: dict[str, Rule | Snapshot] = {}
    with disk.named(path):
        for recipe in plan.manifest.recipes():
            if any(Path(name).anchor or ".." in Path(name).parts for name in recipe.out):
                raise VoxcaError(f"it names a file outside its folder, {recipe.out[0]}; correct it")
            if recipe.contents not in origins:
                origins[recipe.contents] = _stored_origin(recipe, plan.manifest)
            plan.add(recipe, origins[recipe.contents])
    return plan


def check_names(plan: Plan, sheet: Path | None) -> None:
    """Names that differ only in their capitals collide too, since they are one file on Windows and macOS."""
    makers: dict[str, Recipe | None] = {str(sheet.absolute()).casefold(): None} if sheet else {}
    inputs = {item.recipe.source for item in plan.items}
    read = {
        os.path.normpath(base / name).casefold()
        for name in inputs
        for base in (Path.cwd(), plan.manifest.folder)
    }
    for item in plan.items:
        for path in item.paths:
            if (key := str(path).casefold()) in makers:
                raise VoxcaError(f"{path}: it would be written twice; {_remedy(item.recipe, makers[key])}")
            if key in read:
                raise VoxcaError(f"{path}: this is one of the sources; write to another name")
            makers[key] = item.recipe


def label(recipe: Recipe) -> str:
    settings = (f"{name} {value}" for name, value in recipe.dials.items())
    return ", ".join([sources.short_name(recipe.source), *settings, f"seed {recipe.seed}"])


def _remedy(recipe: Recipe, other: Recipe | None) -> str:
    if other is None:
        return "give the sheet another name"
    mine, theirs = (
        {"source": sources.short_name(r.source), **r.dials, "seed": r.seed} for r in (recipe, other)
    )
    missing = [f"{{{name}}}" for name in mine if mine[name] != theirs.get(name)]
    return (
        f"put {' and '.join(missing)} in the name" if missing else "give each source and output its own name"
    )


def _several(given: Any, what: str, checked: Callable[[Any], Any]) -> list[Any]:
    """One value or many, without repeats, however they were written."""
    many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    values = list(itertools.islice(given, MOST_ITEMS + 1)) if many else [given]
    if not values:
        raise VoxcaError(f"{what} is empty; give at least one")
    return list(dict.fromkeys(map(checked, values)))


def _name(value: Any) -> str:
    return os.fspath(arguments.path(value))


def _seed(value: Any) -> int:
    return arguments.whole_number(value, "a seed", MAX_SEED)


def _dial_value(name: str, value: Any) -> float:
    arguments.instance(name, str, "a dial's name is a string")
    number = arguments.number(value, f"dial {name!r:.40}", -1e9, 1e9)
    return int(number) if number.is_integer() else number


def _checked_options(options: dict[str, Any], patterns: Sequence[str]) -> dict[str, Any]:
    writers = [registry.writer_of(pattern) for pattern in patterns]
    options = {
        "size" if name == "resolution" else name: value
        for name, value in options.items()
        if value is not None
    }
    if any("asset" in writer.options for writer in writers):
        options = {"asset": True} | options
    check_options(writers, **options)
    return _plain(options)


def _plain(value: Any) -> Any:
    """As it will be once the manifest has been read back."""
    return json.loads(json.dumps(value, default=lambda each: np.asarray(each).tolist()))


def _filled(pattern: str, fields: dict[str, Any]) -> str:
    try:
        for _, name, _, _ in string.Formatter().parse(pattern):
            if name is not None and name not in fields:
                raise VoxcaError(f"{pattern}: {unknown('field', name, fields)}")
        return pattern.format_map(fields)
    except (ValueError, KeyError) as error:
        raise VoxcaError(f"{pattern}: {error}; write it like pack/{{source}}-{{seed:03d}}.glb") from None


def _stored_origin(recipe: Recipe, manifest: Manifest) -> Rule | Snapshot:
    if (rule := manifest.rules.get(recipe.contents)) is not None:
        return parse_rule(rule)
    origin = sources.read(manifest.folder / recipe.source)
    if file_digest(manifest.folder / recipe.source) != recipe.contents:
        raise VoxcaError(f"{recipe.source} has changed since the batch was made; restore it")
    return origin
