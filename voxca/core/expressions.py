"""Arithmetic on named numbers, as a rule file may write it. The text is parsed and walked, never run."""

import ast
import math
import operator
import re
import warnings
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from voxca.core.errors import suggestion
from voxca.core.look import blend

LONGEST = 300
LARGEST = 1e12
"""No step of an expression may pass this."""
Names = Mapping[str, float]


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
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}\b")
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
        return _walk(_parse(text), names)
    except ZeroDivisionError:
        raise ValueError(f"{text!r:.60} divides by zero; keep the divisor above 0 with max()") from None
    except OverflowError:
        raise ValueError(f"{text!r:.60} is enormous; keep every part within {LARGEST:g}") from None
    except SyntaxError as error:
        raise ValueError(f"{text!r:.60} is not an expression; {error.msg}") from None


@lru_cache(maxsize=2048)
def _parse(text: str) -> ast.expr:
    if len(text) > LONGEST:
        raise SyntaxError(f"it may have {LONGEST} characters at most, so name its parts under [formulas]")
    source = _COLOUR.sub(r"'\g<0>'", " ".join(text.split())).replace("^", "**")
    if "#" in _COLOUR.sub("", source):  # Python would take the rest for a comment
        raise SyntaxError('write a colour like "#4a7c2f"')
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise SyntaxError(_GRAMMAR) from None


def _walk(node: ast.expr, names: Names) -> Any:
    match node:
        case ast.Constant(str(text)) if _COLOUR.fullmatch(text):
            return text
        case ast.Constant(int(given) | float(given)) if not isinstance(given, bool):
            value = float(given)
        case ast.Name(name) if name in names:
            value = names[name]
        case ast.Name(name):
            remedy = suggestion(name, names) if names else "declare it under [dials]"
            raise ValueError(f"unknown dial {name!r:.40}; {remedy}")
        case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
            value = _operate(op, _walk(operand, names))
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            value = _operate(op, _walk(left, names), _walk(right, names))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            function, usage = FUNCTIONS[name]
            try:
                value = function(*(_walk(argument, names) for argument in arguments))
            except TypeError:
                raise SyntaxError(f"write {usage}") from None
        case ast.Tuple():
            raise SyntaxError("write a decimal point as a full stop, like 0.5")
        case _:
            raise SyntaxError(_GRAMMAR)
    if not isinstance(value, str) and not abs(value) <= LARGEST:
        raise OverflowError
    return value


def _operate(op: ast.AST, *operands: Any) -> float:
    if any(isinstance(operand, str) for operand in operands):
        raise SyntaxError("colours blend only through curve()")
    try:
        return _OPERATORS[type(op)](*operands)
    except ValueError:
        if operands[0] == 0:
            raise ZeroDivisionError from None
        raise SyntaxError("it takes a root of a negative number") from None
