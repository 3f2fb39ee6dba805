"""Carries out a plan: skips what is finished, makes the rest, and writes the manifest and the sheet."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from voxca import terminal
from voxca.core.errors import VoxcaError
from voxca.formats import disk, exports, registry
from voxca.packs import cluster, processes
from voxca.packs.items import Item, Outcome, Recipe
from voxca.packs.manifest import Manifest
from voxca.packs.plan import Plan, check_names, label
from voxca.packs.sheet import contact_sheet, thumbnail_side

_MOST_ON_A_SHEET = 2500


@dataclass(frozen=True)
class Made:
    """What became of one combination."""

    source: str
    seed: int
    dials: dict[str, float]
    files: tuple[Path, ...]
    error: str | None
    skipped: bool
    """Whether an earlier run had finished it."""


def carry_out(
    plan: Plan, sheet: Path | None, backend: str, jobs: int | None, address: str | None
) -> list[Made]:
    manifest, recipes = plan.manifest, [item.recipe for item in plan.items]
    check_names(plan, sheet)
    if sheet and (registry.writer_of(sheet).kind != "picture" or len(recipes) > _MOST_ON_A_SHEET):
        raise VoxcaError(f"{sheet}: a sheet is a .png of at most {_MOST_ON_A_SHEET:,} worlds")
    with ExitStack() as stack:
        bar = stack.enter_context(terminal.progress("Checking"))
        finished = [manifest.finished(recipe) for recipe in recipes]
        items = _remaining(plan, finished, thumbnail_side(len(recipes)) if sheet else 0)
        client = stack.enter_context(cluster.connected(address)) if address and items else None
        paths = [path for item in items for path in item.paths]
        _prepare_folders([*paths, manifest.path, sheet or manifest.path])
        stack.callback(manifest.write)
        if client:
            outcomes = cluster.make_all(items, backend, client)
        else:
            outcomes = processes.make_all(items, backend, jobs, backend == "auto" and _suits_any_core(plan))
        bar.update(bar.task_ids[0], total=len(items), description=f"0 of {len(items):,}")
        for count, (item, outcome) in enumerate(stack.enter_context(closing(outcomes)), 1):
            _take(item, outcome, manifest)
            bar.update(bar.task_ids[0], completed=count, description=f"{count:,} of {len(items):,}")
    if sheet and recipes:
        with registry.output(sheet).opened() as file:
            exports.png(file, contact_sheet(recipes, manifest))
    return [_made(recipe, manifest, skipped) for recipe, skipped in zip(recipes, finished, strict=True)]


def _suits_any_core(plan: Plan) -> bool:
    """Growth gives the same bytes on every back end, and at its own size is quick on one core."""
    recipes, rules = (item.recipe for item in plan.items), plan.manifest.rules
    return all(
        each.size is None and rules.get(each.contents, {}).get("family") == "growth" for each in recipes
    )


def _remaining(plan: Plan, finished: list[bool], side: int) -> list[Item]:
    items = []
    for item, done in zip(plan.items, finished, strict=True):
        unseen = side and not plan.manifest.thumbnail_path(item.recipe, side).exists()
        if unseen or not done:
            items.append(replace(item, paths=() if done else item.paths, thumbnail=side if unseen else 0))
    return items


def _prepare_folders(paths: list[Path]) -> None:
    for folder in dict.fromkeys(path.parent for path in paths):
        with disk.named(folder):
            folder.mkdir(parents=True, exist_ok=True)
            disk.check_writable(disk.unused_name(folder / "probe"))


def _take(item: Item, outcome: Outcome, manifest: Manifest) -> None:
    if outcome.thumbnail:
        manifest.keep_thumbnail(item.recipe, item.thumbnail, outcome.thumbnail)
    if item.paths:
        manifest.record(item.recipe, outcome)
    for message in outcome.warnings:
        disk.warn(f"{label(item.recipe)}: {message}")
    if outcome.error:
        disk.warn(f"{label(item.recipe)} failed: {outcome.error}")


def _made(recipe: Recipe, manifest: Manifest, skipped: bool) -> Made:
    entry = manifest.entry(recipe)
    assert entry is not None
    files = tuple(manifest.folder / name for name in entry.files)
    return Made(recipe.source, recipe.seed, recipe.dials, files, entry.error, skipped)
