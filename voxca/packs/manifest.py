"""The record of a folder's items: how each was made, and the digests of its files."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from voxca.core.errors import VoxcaError
from voxca.core.grid import Size
from voxca.core.resources import version
from voxca.core.rule import Data, Rule
from voxca.formats import disk
from voxca.packs.items import Outcome, Recipe, digest_of, file_digest

NAME = "manifest.json"


class Record(Recipe):
    files: dict[str, str]
    """The SHA-256 of each, by its name relative to the manifest."""
    extent: Size
    """Of the solid cells."""
    error: str | None = None

    @property
    def recipe(self) -> Recipe:
        return Recipe.model_validate(self.model_dump(include=set(Recipe.model_fields)))


class _Contents(Data):
    version: Literal[1]
    voxca: str
    items: list[Record]
    rules: dict[str, dict[str, Any]]


class Manifest:
    """Each finished item is added to a journal at once, so a run that is killed loses none of them."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / NAME
        self.rules: dict[str, dict[str, Any]] = {}
        self._entries: dict[str, Record] = {}
        """By the name of the first file."""
        self._cache = folder / ".voxca-batch"
        self._journal = self._cache / "journal.jsonl"
        with disk.named(self.path):
            if self.path.exists():
                self._take(_parsed(disk.read_text(self.path)))
            for line in self._journal.read_bytes().splitlines() if self._journal.exists() else []:
                with suppress(ValidationError):  # a kill may have cut it short
                    self._take(_Contents.model_validate_json(line))
        self._journalled: set[str] = set()

    def relative(self, path: disk.StrPath) -> str:
        try:
            return Path(os.path.relpath(path, self.folder)).as_posix()
        except ValueError:  # on another drive
            return str(Path(path).absolute())

    def keep_rule(self, rule: Rule) -> str:
        """Gives the digest by which recipes name it."""
        digest = digest_of(plain := rule.plain())
        self.rules[digest] = plain
        return digest

    def recipes(self) -> list[Recipe]:
        return [entry.recipe for entry in self._entries.values()]

    def entry(self, recipe: Recipe) -> Record | None:
        entry = self._entries.get(recipe.out[0])
        return entry if entry is not None and entry.recipe == recipe else None

    def finished(self, recipe: Recipe) -> bool:
        """Whether this recipe made files that are all still there, and unchanged."""
        if (entry := self.entry(recipe)) is None or entry.error:
            return False
        try:
            return all(file_digest(self.folder / name) == digest for name, digest in entry.files.items())
        except OSError:
            return False

    def record(self, recipe: Recipe, outcome: Outcome) -> None:
        files = {self.relative(path): digest for path, digest in outcome.files.items()}
        entry = Record(**dict(recipe), files=files, extent=outcome.extent, error=outcome.error)
        self._entries[recipe.out[0]] = entry
        line = self._contents([entry], {recipe.contents} - self._journalled).model_dump_json()
        self._journalled.add(recipe.contents)
        with disk.named(self._journal):
            self._cache.mkdir(exist_ok=True)
            with self._journal.open("a", encoding="utf-8") as file:
                file.write(f"\n{line}")

    def thumbnail_path(self, recipe: Recipe, side: int) -> Path:
        return self._cache / f"{recipe.key}-{side}.png"

    def keep_thumbnail(self, recipe: Recipe, side: int, picture: bytes) -> None:
        with disk.named(path := self.thumbnail_path(recipe, side)):
            self._cache.mkdir(exist_ok=True)
            with disk.atomic(path) as draft:
                draft.write_bytes(picture)

    def write(self) -> None:
        """Sorted, so that it does not depend on which item finished first."""
        entries = [self._entries[name] for name in sorted(self._entries)]
        contents = self._contents(entries, {entry.contents for entry in entries}).model_dump(mode="json")
        with disk.named(self.path):
            with disk.atomic(self.path) as draft:
                draft.write_text(json.dumps(contents, indent=1) + "\n", encoding="utf-8")
            self._journal.unlink(missing_ok=True)
        with suppress(OSError):
            self._cache.rmdir()

    def _take(self, contents: _Contents) -> None:
        self.rules |= contents.rules
        self._entries |= {entry.out[0]: entry for entry in contents.items}

    def _contents(self, entries: list[Record], digests: set[str]) -> _Contents:
        rules = {digest: self.rules[digest] for digest in sorted(digests & self.rules.keys())}
        return _Contents(version=1, voxca=version(), items=entries, rules=rules)


def _parsed(text: str) -> _Contents:
    try:
        return _Contents.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
        raise VoxcaError(
            f"this is not a voxca manifest ({cause}); move it, or write to another folder"
        ) from None
