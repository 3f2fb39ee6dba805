"""The part of a rule that every family shares. Rules are frozen, validated data."""

import re
from typing import Annotated, Any, ClassVar, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from voxca.core.errors import VoxcaError, suggestion

MAX_SIDE = 32768
MAX_SEED = 2**32 - 1

KeyPath = tuple[str | int, ...]


class RuleError(VoxcaError):
    """A fault at a key of a rule. A validator raises it with a path that starts at the rule's root."""

    def __init__(self, path: KeyPath, cause: str) -> None:
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path)
        super().__init__(f"{key.lstrip('.')}: {cause}" if path else cause)
        self.path = path


def _colour(text: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise ValueError(f"'{text}' is not a colour; write it like \"#4a7c2f\"")
    return text


Colour = Annotated[str, AfterValidator(_colour)]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]


class Data(BaseModel):
    """Base of every table in a rule."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Scene(Data):
    """How a rule opens. A family subclasses it to say what the world starts with."""

    size: tuple[Side, Side, Side] = (128, 128, 128)
    seed: int = Field(1, ge=0, le=MAX_SEED)
    steps: int = Field(300, ge=0)
    """Generations until there is something to see; for a tree, until it is mature."""
    pace: float = Field(30, gt=0, le=10000)
    """Generations a second in the window."""


class Rule(Data):
    family: str
    description: str = ""
    scene: Scene = Scene()

    settings: ClassVar[tuple[str, ...]] = ()
    """Top-level keys that the panel offers. Their type, bounds and description choose the widget."""

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        """Validates plain data; the first fault is raised as a RuleError."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            faults = error.errors()
            # A misspelt key also makes the right one missing: the misspelling is the cause.
            fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
            path, cause = fault["loc"], fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                cause = f"unknown key; {suggestion(str(path[-1]), _keys(cls, path[:-1]))}"
            elif fault["type"] == "missing":
                cause = "this value is missing; add it"
            elif fault["type"] != "value_error":
                cause = f"{cause[0].lower()}{cause[1:]}, not {fault['input']!r:.40}"
            raise RuleError(path, cause) from None

    def plain(self) -> dict[str, Any]:
        """The data that `parse` takes. Defaults are spelt out, so a stored rule never changes its meaning."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def edited(self, **changes: Any) -> Self:
        """A validated copy with some top-level keys replaced."""
        return self.parse(self.plain() | changes)


def _tables(annotation: Any) -> list[type[BaseModel]]:
    if get_args(annotation):
        return [table for inner in get_args(annotation) for table in _tables(inner)]
    return [annotation] if isinstance(annotation, type) and issubclass(annotation, BaseModel) else []


def _keys(root: type[BaseModel], path: KeyPath) -> list[str]:
    """The keys allowed in the table at `path`."""
    tables = [root]
    for part in path:
        fields = [f for t in tables for name, f in t.model_fields.items() if (f.alias or name) == part]
        tables = [table for f in fields for table in _tables(f.annotation)] or tables
    return [f.alias or name for table in tables for name, f in table.model_fields.items()]
