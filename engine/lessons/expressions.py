"""The sums and comparisons in a lesson. They are parsed and walked here, and never run as code."""

from __future__ import annotations

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from engine.errors import UserError

Value = float | str

ROUNDING = 1e-5
"""Numbers this near each other are equal. Networks compute in single precision."""

_LONGEST = 300
_LONE_EQUALS = re.compile(r"(?<![<>!=])=(?!=)")
_PERCENTAGE = re.compile(r"(\d*\.?\d+)%")


def _equal(left: Value, right: Value) -> bool:
    if isinstance(left, str) or isinstance(right, str):
        return left == right
    return math.isclose(left, right, rel_tol=ROUNDING, abs_tol=ROUNDING)


_OPERATIONS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: lambda left, right: float(left) * float(right),
    ast.Div: operator.truediv,
    ast.Eq: _equal,
    ast.NotEq: lambda left, right: not _equal(left, right),
    ast.Lt: lambda left, right: left < right and not _equal(left, right),
    ast.Gt: lambda left, right: left > right and not _equal(left, right),
    ast.LtE: lambda left, right: left < right or _equal(left, right),
    ast.GtE: lambda left, right: left > right or _equal(left, right),
}
_PARTS = (
    *(ast.Name, ast.Load, ast.BinOp, ast.Compare, ast.UnaryOp, ast.USub),
    *(ast.BoolOp, ast.And, ast.Or, *_OPERATIONS),
)


@dataclass(frozen=True)
class Expression:
    text: str

    @property
    def names(self) -> set[str]:
        """Of the measurements that it uses. A UserError says if it is no expression."""
        return {part.id for part in ast.walk(self._tree()) if isinstance(part, ast.Name)}

    @property
    def is_condition(self) -> bool:
        return _is_condition(self._tree())

    def value(self, known: Mapping[str, Value]) -> Value:
        try:
            value = _value(self._tree(), known)
        except (TypeError, ValueError, ArithmeticError):
            value = math.nan
        if not isinstance(value, str) and not math.isfinite(value):
            raise UserError(
                f"'{self.text}' cannot be worked out: it divides by zero, is too large, or mixes "
                "words with numbers."
            )
        return value

    def _tree(self) -> ast.expr:
        if len(self.text) > _LONGEST:
            raise UserError(f"A sum or a condition can have up to {_LONGEST} characters.")
        source = _PERCENTAGE.sub(r"(\1 / 100)", _LONE_EQUALS.sub("==", self.text.strip()))
        try:
            tree = ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError):
            tree = None
        if tree is None or not all(map(_is_allowed, ast.walk(tree))):
            raise UserError(
                f"'{self.text}' is not understood. Use measured names, numbers, \"words\", "
                "brackets, + - * /, = != < > <= >=, and, or."
            )
        return tree


def _is_allowed(part: ast.AST) -> bool:
    if isinstance(part, ast.Constant):
        return type(part.value) in (int, float, str)
    return isinstance(part, _PARTS)


def _is_condition(part: ast.expr) -> bool:
    if isinstance(part, ast.BoolOp):
        return all(map(_is_condition, part.values))
    return isinstance(part, ast.Compare)


def _value(part: ast.expr, known: Mapping[str, Value]) -> Any:
    match part:
        case ast.Name(id=name):
            return known[name]
        case ast.UnaryOp(operand=operand):
            return -_value(operand, known)
        case ast.BinOp(left=left, op=sign, right=right):
            return _OPERATIONS[type(sign)](_value(left, known), _value(right, known))
        case ast.BoolOp(op=joint, values=values):
            return (all if isinstance(joint, ast.And) else any)(_value(v, known) for v in values)
        case ast.Compare(left=left, ops=signs, comparators=others):
            pairs = pairwise(_value(side, known) for side in (left, *others))
            return all(
                _OPERATIONS[type(sign)](*pair) for sign, pair in zip(signs, pairs, strict=True)
            )
    assert isinstance(part, ast.Constant)
    return part.value if isinstance(part.value, str) else float(part.value)  # type: ignore[arg-type]
