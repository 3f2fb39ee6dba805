"""The part of a rule that every family shares. Rules are frozen, validated data."""

import re
from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    model_serializer,
    model_validator,
)

from voxca.core.errors import VoxcaError, suggestion

MAX_SIDE = 32768
MAX_SEED = 2**32 - 1

_TOML_KINDS = {"tuple_type": "a list", "dict_type": "a table", "model_type": "a table"}
"""For the faults that pydantic would explain by a Python class."""

KeyPath = tuple[str | int, ...]


class RuleError(VoxcaError):
    """A fault at a key of a rule. A validator raises it with a path that starts at the rule's root."""

    def __init__(self, path: KeyPath, cause: str) -> None:
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path)
        key = key if key.isprintable() else repr(key.lstrip("."))
        super().__init__(f"{key.lstrip('.')}: {cause}" if path else cause)
        self.path = path


def _colour(text: str) -> str:
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        raise ValueError(f'{text!r:.40} is not a colour; write it like "#4a7c2f"')
    return text


Colour = Annotated[str, AfterValidator(_colour)]
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Share = Annotated[float, Field(ge=0, le=1)]
Block = Annotated[str, Field(pattern=r"^([a-z0-9_.-]+:)?[a-z0-9_/.-]+$", max_length=128)]
"""The name of a Minecraft block."""


class Data(BaseModel):
    """Base of every table in a rule."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """The copy works out its cached properties anew."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[cached]
        return copy


DataT = TypeVar("DataT", bound=Data)


class Scene(Data):
    """How a rule opens. A family subclasses it to say what the world starts with."""

    size: tuple[Side, Side, Side] = (128, 128, 128)
    seed: int = Field(1, ge=0, le=MAX_SEED)
    steps: int = Field(300, ge=0)
    """Generations until there is something to see; for a tree, until it is mature."""
    pace: float = Field(30, gt=0, le=10000)
    """Generations a second in the window."""


class Dial(Data):
    """A named number of a rule, which a user may turn from `low` to `high`."""

    value: float
    low: float
    high: float
    description: str = ""
    default: float
    """The value before anyone turned it. Left out, it is `value`."""

    @model_validator(mode="before")
    @classmethod
    def _not_turned(cls, data: Any) -> Any:
        return {"default": data.get("value")} | data if isinstance(data, dict) else data

    @model_serializer(mode="wrap")
    def _default_if_turned(self, dump: Any) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key != "default" or value != self.value}

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        for value in (self.value, self.default):
            if not self.low <= value <= self.high:
                raise ValueError(
                    f"{value:g} is not from {self.low:g} to {self.high:g}; change it, or the range"
                )
        return self


class Rule(Data):
    family: str
    description: str = ""
    scene: Scene = Scene()

    settings: ClassVar[tuple[str, ...]] = ()
    """Top-level keys that the panel offers. Their type, bounds and description choose the widget."""

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        """Validates plain data; the first fault is raised as a RuleError."""
        return validated(cls, data)

    def plain(self) -> dict[str, Any]:
        """The data that `parse` takes. Defaults are spelt out, so a stored rule never changes its meaning."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def edited(self, **changes: Any) -> Self:
        """A validated copy with some top-level keys replaced."""
        return self.parse(self.plain() | changes)

    def read_from(self, text: str) -> Self:
        """Told the text of its file, which a family may remember as `text`."""
        return self

    @property
    def text(self) -> str | None:
        """The file that this rule, or the one that it is an edit of, was read from."""
        return None

    @property
    def dials(self) -> dict[str, Dial]:
        return {}

    def with_dials(self, values: Mapping[str, float]) -> Self:
        """The rule with some dials turned. A dial that is unknown or out of range is a VoxcaError."""
        if not isinstance(values, Mapping):
            raise VoxcaError(f"dials are a dict like {{'height': 40}}, not {values!r:.40}")
        dials = self.dials
        for name, value in values.items():
            if name not in dials:
                remedy = suggestion(name, dials) if dials else "this rule has no dials, so leave it out"
                raise VoxcaError(f"unknown dial {name!r:.40}; {remedy}")
            low, high = dials[name].low, dials[name].high
            if isinstance(value, bool) or not isinstance(value, Real) or not low <= value <= high:
                shown = f"{value:g}" if isinstance(value, float) else f"{value!r:.40}"
                raise VoxcaError(f"dial '{name}' cannot be {shown}; choose from {low:g} to {high:g}")
        turned = {name: vars(dial) | {"value": values.get(name, dial.value)} for name, dial in dials.items()}
        return self._with_dials(turned) if values else self

    def _with_dials(self, dials: dict[str, Any]) -> Self:
        return self.edited(dials=dials)

    @property
    def type_materials(self) -> tuple[str, ...] | None:
        """What each type is made of, unless the types are themselves materials."""
        return None


def validated(table: type[DataT], data: Any, context: Any = None) -> DataT:
    """A table from plain data; the first fault is raised as a RuleError."""
    try:
        return table.model_validate(data, context=context)
    except ValidationError as error:
        faults = error.errors()
        # A misspelt key also makes the right one missing: the misspelling is the cause.
        fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
        path = tuple(part for part in fault["loc"] if part != "[key]")
        cause = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden":
            cause = f"unknown key; {suggestion(str(path[-1]), _keys(table, path[:-1]))}"
        elif fault["type"] == "missing":
            cause = "this value is missing; add it"
        elif fault["type"] in _TOML_KINDS:
            cause = f"input should be {_TOML_KINDS[fault['type']]}, not {fault['input']!r:.40}"
        elif fault["type"] != "value_error":
            cause = f"{cause[0].lower()}{cause[1:]}, not {fault['input']!r:.40}"
        raise RuleError(path, cause) from None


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
