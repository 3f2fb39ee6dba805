"""Arithmetic on named numbers, as a rule file may write it. The text is parsed, and never run."""

import ast
import math
import operator
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

from voxca.core.errors import suggestion
from voxca.core.look import blend

LONGEST = 300
LARGEST = 1e12
"""No step of an expression may pass this."""
Names = Mapping[str, float]
_Worker = Callable[[Names], Any]


def _curve(at: float, *points: Any) -> Any:
    """Joins the points x0, y0, x1, y1... by straight lines, level beyond the ends. The ys may be colours."""
    xs, ys = list(points[::2]), points[1::2]
    if not points or len(xs) != len(ys) or xs != sorted(xs) or len({isinstance(y, str) for y in ys}) > 1:
        raise TypeError
    after = bisect_right(xs, at + 0.0)
    if after in (0, len(xs)):
        return ys[max(after - 1, 0)]
    share = (at - xs[after - 1]) / (xs[after] - xs[after - 1])
    start, end = ys[after - 1], ys[after]
    return blend(start, end, share) if isinstance(start, str) else start + (end - start) * share


def _power(base: float, exponent: float) -> float:
    if base < 0 and exponent % 1:
        raise SyntaxError("it takes a root of a negative number")
    return base**exponent


FUNCTIONS: dict[str, tuple[Callable[..., Any], str]] = {
    "min": (min, "min(a, b)"),
    "max": (max, "max(a, b)"),
    "abs": (abs, "abs(a)"),
    "round": (lambda a: float(math.floor(a + 0.5)), "round(a)"),
    "curve": (_curve, "curve(x, x0, y0, x1, y1), with the xs rising"),
}
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}\b")
_NO_COLOURS = "colours blend only through curve()"
_GRAMMAR = f"use numbers, dials, + - * / ^, brackets, and {', '.join(FUNCTIONS)}"


def number(text: str, names: Names) -> float:
    """The value of an expression. A fault is a ValueError of one line."""
    value = _evaluate(text, names)
    if isinstance(value, str):
        raise ValueError(f"{text!r:.60} is a colour; write a number")
    # Maths libraries differ in the last bits of a power. Rounding them off gives one value everywhere.
    return float(f"{value:.9g}")


def colour(text: str, names: Names) -> str:
    value = _evaluate(text, names)
    if not isinstance(value, str):
        raise ValueError(f'{text!r:.60} is not a colour; write it like "#4a7c2f"')
    return value


def _evaluate(text: str, names: Names) -> float | str:
    try:
        return _prepared(text)(names)
    except ZeroDivisionError:
        raise ValueError(f"{text!r:.60} divides by zero; keep the divisor above 0 with max()") from None
    except OverflowError:
        raise ValueError(f"{text!r:.60} is enormous; keep every part within {LARGEST:g}") from None
    except SyntaxError as error:
        raise ValueError(f"{text!r:.60} is not an expression; {error.msg}") from None


@lru_cache(maxsize=2048)
def _prepared(text: str) -> _Worker:
    if len(text) > LONGEST:
        raise SyntaxError(f"it may have {LONGEST} characters at most, so name its parts under [formulas]")
    source = _COLOUR.sub(r"'\g<0>'", " ".join(text.split())).replace("^", "**")
    if "#" in _COLOUR.sub("", source):  # Python would take the rest for a comment
        raise SyntaxError('write a colour like "#4a7c2f"')
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise SyntaxError(_GRAMMAR) from None
    return _worker(tree)


def _worker(node: ast.expr) -> _Worker:
    """A function that gives the node's value. It is made once, since a dial may be dragged."""
    match node:
        case ast.Constant(str(text)) if _COLOUR.fullmatch(text):
            return lambda _: text
        case ast.Constant(int(given) | float(given)) if not isinstance(given, bool):
            value = _bounded(float(given))
            return lambda _: value
        case ast.Name(name):
            return partial(_look_up, name)
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            return partial(_apply, _OPERATORS[type(op)], _NO_COLOURS, [_worker(operand)])
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return partial(_apply, _OPERATORS[type(op)], _NO_COLOURS, [_worker(left), _worker(right)])
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            function, usage = FUNCTIONS[name]
            return partial(_apply, function, f"write {usage}", list(map(_worker, arguments)))
        case ast.Tuple():
            raise SyntaxError("write a decimal point as a full stop, like 0.5")
    raise SyntaxError(_GRAMMAR)


def _look_up(name: str, names: Names) -> float:
    if name not in names:
        remedy = suggestion(name, names) if names else "declare it under [dials]"
        raise ValueError(f"unknown dial {name!r:.40}; {remedy}")
    return names[name]


def _apply(function: Callable[..., Any], remedy: str, workers: list[_Worker], names: Names) -> Any:
    try:
        value = function(*[worker(names) for worker in workers])
        return value if function is _curve and isinstance(value, str) else _bounded(value)
    except TypeError:
        raise SyntaxError(remedy) from None


def _bounded(value: float) -> float:
    if not abs(value) <= LARGEST:
        raise OverflowError
    return value
