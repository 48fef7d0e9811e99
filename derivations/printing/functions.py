"""Lays out constants, functions, integrals, sums and sets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

import sympy
from sympy import Basic, S
from sympy.core.function import AppliedUndef

from workings.derivations.formulas.latex.calculus import UNSTATED
from workings.derivations.formulas.terms import Call, Link, Term, built
from workings.derivations.printing.boxes import (
    AFTER_OPERATOR,
    COMMA,
    THIN,
    Binding,
    Box,
    Fence,
    Fraction,
    Script,
    Word,
    bracketed,
    joined,
    row,
)
from workings.derivations.printing.conditions import RELATIONS
from workings.derivations.printing.lettering import name_box
from workings.derivations.printing.term_layout import matrix_box, term_box

if TYPE_CHECKING:
    from workings.derivations.printing.layout import Layout

CONSTANTS = {
    S.Pi: Word(r"\pi ", "π"),
    S.Exp1: Word("e", "e"),
    S.ImaginaryUnit: Word(r"\mathrm{i}", "i"),
    S.Infinity: Word(r"\infty ", "∞"),
    S.ComplexInfinity: Word(r"\text{undefined}", "undefined"),
    S.NaN: Word(r"\text{undefined}", "undefined"),
    S.EulerGamma: Word(r"\gamma_{\mathrm{E}}", "γ_E"),
    S.true: Word(r"\text{true}", "true"),
    S.false: Word(r"\text{false}", "false"),
    S.Integers: Word(r"\mathbf{Z}", "ℤ"),
    S.Naturals: Word(r"\{1, 2, \dots\}", "{1, 2, …}"),
    S.Naturals0: Word(r"\{0, 1, \dots\}", "{0, 1, …}"),
    S.Rationals: Word(r"\mathbf{Q}", "ℚ"),
    S.Reals: Word(r"\mathbf{R}", "ℝ"),
}
_ELEMENTARY = {name: name for name in "sin cos tan cot sec csc sinh cosh tanh coth".split()} | {"log": "ln"}
_BUILT_IN = _ELEMENTARY | {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "Min": "min", "Max": "max"}
_RENAMED = {"sign": "sgn", "asinh": "arsinh", "acosh": "arcosh", "atanh": "artanh", "re": "Re", "im": "Im"}
_RENAMED |= {"beta": "B", "acot": "arccot", "Median": "median"}
_LETTERED = {"gamma": "Gamma", "uppergamma": "Gamma", "lowergamma": "gamma", "zeta": "zeta"}
_LETTERED |= {"digamma": "psi", "DiracDelta": "delta", "LambertW": "W", "Heaviside": "theta"}
_INDEXED = {"besseli": "I", "besselj": "J", "besselk": "K", "bessely": "Y", "expint": "E", "polylog": "Li"}
_INDEXED |= {"polygamma": "psi", "fibonacci": "F"}
_ALL_INDICES = {"harmonic": "H", "KroneckerDelta": "delta"}
_FENCED = {
    "Abs": (Word(r"\lvert ", "|"), Word(r"\rvert ", "|")),
    "floor": (Word(r"\lfloor ", "⌊"), Word(r"\rfloor ", "⌋")),
    "ceiling": (Word(r"\lceil ", "⌈"), Word(r"\rceil ", "⌉")),
}
_SQUARE = Word("[", "["), Word("]", "]")
_LARGE = {
    sympy.Integral: Word(r"\int", "∫", "large"),
    sympy.Sum: Word(r"\sum", "∑", "large"),
    sympy.Product: Word(r"\prod", "∏", "large"),
}
_SPACE = Word(" ", " ")
_TIGHT_EQUALS = Word("=", "=")


def is_elementary(expr: Basic) -> bool:
    """Whether a power of the call is written on the function's name, as in sin²(x)."""
    return type(expr).__name__ in _ELEMENTARY and not isinstance(expr, AppliedUndef) and len(expr.args) == 1


def applied(name: Box, *arguments: Box) -> Box:
    """A function's name and its arguments."""
    return row(name, Fence(joined(arguments, COMMA)))


def _upright(name: str) -> Box:
    return Word(f"\\operatorname{{{name}}}", name) if name.isascii() and name.isalnum() else name_box(name)


def _unknown_call(name: str, arguments: list[Box]) -> Box:
    """A function that only has a name, such as a density, a probability or a distribution."""
    if name in ("given", "distributed", "approximately") and len(arguments) == 2:
        return joined(arguments, RELATIONS[name], Binding.RELATION)
    if name == "each":
        return joined(arguments, Word(", ", ", "))
    if name == "given" and len(arguments) > 2:
        return joined([arguments[0], joined(arguments[1:], COMMA)], RELATIONS[name], Binding.RELATION)
    if name == "E":
        return row(_upright(name), Fence(joined(arguments, COMMA), *_SQUARE))
    is_upright = name == "P" or (name == "Gamma" and len(arguments) == 2)  # a law, not the function Γ(a, x)
    box = _upright(name) if is_upright else name_box(name, "operatorname")
    if density := re.fullmatch(r"([fFp])_(.+)", name):  # the index is a variable's whole name, as in f_V_H
        box = Script(name_box(density[1]), name_box(density[2], "mathrm"))
    return applied(box, *arguments) if arguments else box


def _law(lay: Layout, law: Basic) -> Box:
    """What follows a ∼. A normal law is given by its variance, as in print."""
    if type(law).__name__ != "Normal" or len(law.args) != 2:
        return lay(law)
    return applied(Word(r"\mathcal{N}", "𝒩"), lay(law.args[0]), lay(law.args[1] ** 2))


def _call(lay: Layout, call: Basic) -> Box:
    name, arguments = type(call).__name__, [lay(arg) for arg in getattr(call, "pargs", call.args)]
    if not isinstance(call, AppliedUndef):
        return _known_call(lay, call, name, arguments)
    if name == "distributed" and len(arguments) == 2:
        arguments[1] = _law(lay, call.args[1])
    return _unknown_call(name, arguments)


def _known_call(lay: Layout, call: Basic, name: str, arguments: list[Box]) -> Box:
    if name in _FENCED:
        return Fence(arguments[0], *_FENCED[name])
    if name in ("factorial", "factorial2"):
        mark = "!" if name == "factorial" else "!!"
        return row(bracketed(arguments[0], Binding.ATOM), Word(mark, mark), binding=Binding.POWER)
    if name == "conjugate":
        return Script(bracketed(arguments[0], Binding.ATOM), above=Word("*", "*"))
    if name == "binomial":
        return Fraction(lay.small(call.args[0]), lay.small(call.args[1]), rule=False)
    if name == "Mod":
        operands = (bracketed(box, Binding.POWER) for box in arguments)
        return joined(operands, Word(r" \bmod ", " mod ", "sign"), Binding.RELATION)
    if name == "log" and len(arguments) == 2:
        return applied(Script(Word(r"\log", "log"), lay.small(call.args[1])), arguments[0])
    if name in _BUILT_IN:
        return applied(Word(f"\\{_BUILT_IN[name]}", _BUILT_IN[name]), *arguments)
    if name == "polygamma" and call.args[0] == 0:
        return applied(name_box("psi"), arguments[1])
    if name in _ALL_INDICES:
        return Script(name_box(_ALL_INDICES[name]), joined(map(lay.small, call.args), Word(",", ",")))
    if name in _INDEXED:
        letter = Script(name_box(_INDEXED[name], "operatorname"), lay.small(call.args[0]))
        return applied(letter, *arguments[1:]) if arguments[1:] else letter
    if name == "hyper":
        orders = [Word(str(len(part)), str(len(part))) for part in (call.ap, call.bq)]
        sign = row(Script(Word("{}", ""), orders[0]), Script(Word("F", "F"), orders[1]))
        parts = [joined(map(lay, part), COMMA) for part in (call.ap, call.bq, [call.argument])]
        return applied(sign, joined(parts, Word("; ", "; ", "comma")))
    return applied(
        name_box(_LETTERED[name]) if name in _LETTERED else _upright(_RENAMED.get(name, name)), *arguments
    )


def _d(variables: Iterable[Basic]) -> Word:
    """The d of a differential, which is upright where a variable is called d too."""
    return Word(r"\mathrm{d}" if "d" in map(str, variables) else "d", "d")


def _large(lay: Layout, expr: Basic) -> Box:
    """An integral, a sum or a product over its limits."""
    is_integral = isinstance(expr, sympy.Integral)
    sign = next(word for kind, word in _LARGE.items() if isinstance(expr, kind))
    box = bracketed(lay(expr.function), Binding.OPEN)
    for variable, *ends in expr.limits:
        below, above = [None] * (2 - len(ends)) + [lay.small(end) for end in ends]
        if is_integral:
            differential = row(_d([variable]), lay(variable))
            parts = [box, Word(THIN.tex, THIN.text), differential]
        elif str(ends[-1]) == UNSTATED.text:
            below, above, parts = lay(variable), None, [box]
        else:
            below, parts = row(lay(variable), _TIGHT_EQUALS, below or row()), [box]
        box = row(Script(sign, below, above) if ends else sign, AFTER_OPERATOR, *parts, binding=Binding.OPEN)
    return box


def _is_partial(slope: Basic) -> bool:
    """Whether there are several variables: in the derivative, or in a function that it acts on."""
    calls = slope.expr.atoms(Call, AppliedUndef)
    several = any(len(getattr(call, "arguments", call.args)) > 1 for call in calls)
    return several or len(slope.variable_count) > 1 or not slope.variables[0].is_Symbol


def _derivative(lay: Layout, expr: Basic) -> Box:
    while (
        isinstance(inner := expr.expr, sympy.Derivative) and expr.derivative_count.is_Integer
    ):  # d/dx of d/dx is d²/dx²
        counts = Counter(inner.variables + expr.variables)
        expr = built(sympy.Derivative, inner.expr, *(sympy.Tuple(*pair) for pair in counts.items()))
    d = Word(r"\partial ", "∂") if _is_partial(expr) else _d(expr.variables)

    def power(box: Box, count: Basic) -> Box:
        return box if count == 1 else Script(bracketed(box, Binding.ATOM), above=lay.small(count))

    below = joined((row(d, power(lay(x), count)) for x, count in expr.variable_count), THIN, Binding.ATOM)
    if expr.expr.is_Symbol:
        return lay.over(row(power(d, expr.derivative_count), lay(expr.expr)), below)
    operator = lay.over(power(d, expr.derivative_count), below)
    return row(operator, _SPACE, bracketed(lay(expr.expr), Binding.POWER), binding=Binding.OPEN)


def _limit(lay: Layout, expr: Basic) -> Box:
    body, variable, point, side = expr.args
    target = lay.small(point)
    if str(side) != "+-" and not point.is_infinite:
        target = Script(bracketed(target, Binding.ATOM), above=Word(str(side), str(side).replace("-", "−")))
    sign = Script(Word(r"\lim", "lim", "large"), row(lay(variable), Word(r" \to ", "→"), target))
    return row(sign, _SPACE, bracketed(lay(body), Binding.OPEN), binding=Binding.OPEN)


def operator_box(lay: Layout, expr: Basic) -> Box:
    """The layout of anything that is not arithmetic or logic."""
    if isinstance(expr, sympy.MatrixBase):
        return matrix_box(lay, *expr.tolist())
    if isinstance(expr, Term | Link):
        return term_box(lay, expr)
    if isinstance(expr, tuple(_LARGE)):
        return _large(lay, expr)
    if isinstance(expr, sympy.Derivative):
        return _derivative(lay, expr)
    if isinstance(expr, sympy.Limit):
        return _limit(lay, expr)
    if isinstance(expr, sympy.Indexed):
        indices = joined(map(lay.small, expr.indices), Word(",", ","))
        base = lay(expr.base.label)
        return Script(row(Word("{", ""), base, Word("}", "")) if "_" in str(expr.base) else base, indices)
    if isinstance(expr, sympy.Interval):
        left, right = "(" if expr.left_open else "[", ")" if expr.right_open else "]"
        return Fence(joined(map(lay, expr.args[:2]), COMMA), Word(left, left), Word(right, right))
    if isinstance(expr, sympy.FiniteSet):
        return Fence(joined(map(lay, expr), COMMA), Word(r"\{", "{"), Word(r"\}", "}"))
    if isinstance(expr, sympy.Tuple):
        return Fence(joined(map(lay, expr), COMMA))
    if isinstance(expr, sympy.core.function.Application) and not isinstance(expr, sympy.meijerg):
        return _call(lay, expr)
    return row(Word(sympy.latex(expr), str(expr)), binding=Binding.SUM if expr.args else Binding.ATOM)
