"""Formulas in t, as typed on a page or found in a link.

The text is parsed and never run. Only numbers, arithmetic and `FUNCTIONS` have a meaning.
"""

import ast
import math
import operator
import re
import reprlib
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from fdiv_core.common.arrays import quietly
from fdiv_core.common.errors import InputError
from fdiv_core.formula.algebra import FUNCTIONS

LONGEST = 200
_DEEPEST = 32
_LARGEST = 1e100

_CONSTANTS = {"e": math.e, "pi": math.pi}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_TYPESET = str.maketrans({"−": "-", "–": "-", "·": "*", "×": "*", "²": "^2", "³": "^3", "π": "pi"})
_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)|(?P<name>[a-z_]\w*)|\*\*|[-+*/^(),]|(?P<odd>\S)",
    re.ASCII,
)


class Formula:
    """`name` is what errors call it. Call it on an array or a `Quantity`."""

    def __init__(self, name: str, text: str):
        self._name = name
        if len(text) > LONGEST:
            self._refuse(f"is too long: {len(text):,} characters, and the limit is {LONGEST}")
        self.text = " ".join(text.translate(_TYPESET).lower().split())
        try:
            self._tree = ast.parse(" ".join(self._tokens()), mode="eval").body
        except SyntaxError:
            self._refuse_syntax()
        self._check(self._tree, 0)
        self.latex = _latex(self._tree)

    def _refuse(self, problem: str) -> NoReturn:
        raise InputError(f"{self._name} {problem}") from None

    def _refuse_syntax(self) -> NoReturn:
        self._refuse(
            "must be a formula such as t*log(t) or (t-1)^2, with a * in each product and "
            f"brackets that match; got {reprlib.repr(self.text)}"
        )

    def _tokens(self) -> list[str]:
        tokens, depth = [], 0
        for match in _TOKEN.finditer(self.text):
            token = match.group()
            if match["odd"] or (match["name"] and token not in {"t", *_CONSTANTS, *FUNCTIONS}):
                self._refuse(
                    f"may use only t, numbers, e, pi, + - * / ^ and {', '.join(FUNCTIONS)}; "
                    f"got {reprlib.repr(token)}"
                )
            if match["number"]:
                token = repr(self._sized(float(token)))
            depth += (token == "(") - (token == ")")
            self._check_depth(depth)
            tokens.append("**" if token == "^" else token)
        return tokens

    def _check_depth(self, depth: int) -> None:
        if depth > _DEEPEST:
            self._refuse(f"is too deep: it may nest {_DEEPEST} operations")

    def _sized(self, value: float) -> float:
        if math.isnan(value):
            self._refuse("has a part that is not a real number")
        if abs(value) > _LARGEST:
            self._refuse(f"has a number that is too large: the limit is {_LARGEST:g}")
        return value

    @quietly
    def _check(self, node: ast.expr, depth: int) -> bool:
        """Refuse all that `_value` does not know. Returns whether `node` depends on t."""
        self._check_depth(depth)
        match node:
            case ast.Name(name) if name not in FUNCTIONS:
                return name == "t"
            case ast.Constant():
                return False
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                parts = [left, right]
            case ast.UnaryOp(op, operand) if type(op) in _OPERATORS:
                parts = [operand]
            case ast.Call(ast.Name(name), parts, []) if name in FUNCTIONS:
                several = name in ("max", "min")
                if not parts or (len(parts) > 1) != several:
                    takes = "two or more arguments" if several else "one argument"
                    self._refuse(f"must give {name} {takes}")
            case _:
                self._refuse_syntax()
        varies = [self._check(part, depth + 1) for part in parts]
        if not any(varies):
            self._sized(_value(node, None))
        return any(varies)

    def __call__(self, t: Any) -> Any:
        return _value(self._tree, t)


def _value(node: ast.expr, t: Any) -> Any:
    match node:
        case ast.Name(name):
            return t if name == "t" else np.float64(_CONSTANTS[name])
        case ast.BinOp(left, op, right):
            return _OPERATORS[type(op)](_value(left, t), _value(right, t))
        case ast.UnaryOp(op, operand):
            return _OPERATORS[type(op)](_value(operand, t))
        case ast.Call(ast.Name(name), parts):
            return FUNCTIONS[name](*(_value(part, t) for part in parts))
    return np.float64(ast.literal_eval(node))


_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_NAMES = {"log2": r"\log_2", "log10": r"\log_{10}", "log1p": r"\operatorname{log1p}"}
_NAMES |= {"expm1": r"\operatorname{expm1}", "pi": r"\pi", "t": "t", "e": "e"}


def _latex(node: ast.expr, least: int = _SUM) -> str:
    """`node`, in brackets if it binds less tightly than `least`."""
    rank = _ATOM
    match node:
        case ast.Name(name):
            text = _NAMES[name]
        case ast.UnaryOp(op, operand):
            rank, text = _SUM, "-+"[isinstance(op, ast.UAdd)] + _latex(operand, _PRODUCT)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            sign = "-+"[isinstance(op, ast.Add)]
            rank, text = _SUM, f"{_latex(left)} {sign} {_latex(right, _PRODUCT)}"
        case ast.BinOp(left, ast.Mult(), right):
            second = _latex(right, _PRODUCT)
            gap = r" \cdot " if second[0].isdigit() or second.startswith(r"\frac") else r"\,"
            rank, text = _PRODUCT, _latex(left, _PRODUCT) + gap + second
        case ast.BinOp(left, ast.Div(), right):
            rank, text = _POWER, rf"\frac{{{_latex(left)}}}{{{_latex(right)}}}"
        case ast.BinOp(left, _, right):
            rank, text = _POWER, f"{_latex(left, _ATOM)}^{{{_latex(right)}}}"
        case ast.Call(ast.Name(name), parts):
            inner = ", ".join(_latex(part) for part in parts)
            called = _NAMES.get(name, "\\" + name) + rf"\!\left({inner}\right)"
            text = {"sqrt": rf"\sqrt{{{inner}}}", "abs": rf"\left|{inner}\right|"}.get(name, called)
        case _:
            text, _, exponent = f"{ast.literal_eval(node):.15g}".partition("e")
            if exponent:
                rank, text = _PRODUCT, rf"{text} \cdot 10^{{{int(exponent)}}}"
    return text if rank >= least else rf"\left({text}\right)"
