"""Values of a growth rule that may be written as expressions of its dials.

Each is worked out while the rule is validated, so the rest of the code sees a plain number or colour. It
remembers its expression, and is written out as that again.
"""

import keyword
import math
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    model_serializer,
)
from pydantic_core import to_jsonable_python

from voxca.core import expressions
from voxca.core.rule import Colour, Data, Dial, RuleError


class Formula:
    """Mixed into a value that came from an expression."""

    text: str


class _Number(float, Formula):
    pass


class _Whole(int, Formula):
    pass


class _Colour(str, Formula):
    pass


FORMULAS = frozenset(Formula.__subclasses__())


def _worked_out(kind: type, value: Any, check: Callable[[Any], Any], info: ValidationInfo) -> Any:
    if isinstance(value, Formula):
        return value
    if not isinstance(value, str) or (kind is _Colour and "(" not in value):
        return check(value)
    names = info.context or {}
    result: Any = expressions.colour(value, names) if kind is _Colour else expressions.number(value, names)
    try:
        formula = kind(check(math.floor(result + 0.5) if kind is _Whole else result))
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Input ")
        raise ValueError(f"{value!r:.60} gives {result:g}, which {cause}") from None
    formula.text = value
    return formula


def _as_written(value: Any) -> Any:
    return value.text if isinstance(value, Formula) else value


_WRITTEN = PlainSerializer(_as_written, return_type=Any)
NUMBER = WrapValidator(partial(_worked_out, _Number)), _WRITTEN
WHOLE = WrapValidator(partial(_worked_out, _Whole)), _WRITTEN
"""Follow a float's or an int's bounds with one of these, unpacked, to let it be an expression."""
DialledColour = Annotated[Colour, WrapValidator(partial(_worked_out, _Colour)), _WRITTEN]
Fraction = Annotated[float, Field(ge=0, le=1), *NUMBER]


class Row(Data):
    """A table that is written without the keys that have their default."""

    @model_serializer(mode="wrap")
    def _terse(self, dump: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        defaults = _defaults(type(self))
        return {key: value for key, value in dump(self).items() if value not in defaults.get(key, ())}


@cache
def _defaults(row: type[Row]) -> dict[str, tuple[Any, Any]]:
    """By key, each default as Python and as JSON would hold it."""
    fields = row.model_fields.items()
    return {
        f.alias or k: (f.default, to_jsonable_python(f.default)) for k, f in fields if not f.is_required()
    }


def _usable(name: str) -> str:
    if not re.fullmatch(r"[a-z_][a-z0-9_]{0,31}", name) or keyword.iskeyword(name):
        raise ValueError("this is not a name; use up to 32 small letters, digits and _, like leaf_size")
    return name


Name = Annotated[str, AfterValidator(_usable)]
Dials = Annotated[dict[Name, Dial], Field(max_length=64)]
Formulas = Annotated[dict[Name, str | float], Field(max_length=256)]


def named_values(dials: dict[str, float], formulas: dict[str, str | float]) -> dict[str, float]:
    """The dials, and each formula worked out from them and from the formulas before it."""
    names = dict(dials)
    for name, formula in formulas.items():
        if name in names:
            raise RuleError(("formulas", name), f"there is already a dial '{name}'; rename one")
        try:
            names[name] = expressions.number(str(formula), names)
        except ValueError as error:
            raise RuleError(("formulas", name), str(error)) from None
    return names
