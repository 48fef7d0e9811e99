"""sin, ln and the like, whose argument need not be in brackets."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import calculus, notation
from workings.derivations.formulas.latex.ellipses import without_dots
from workings.derivations.formulas.latex.names import arguments_next
from workings.derivations.formulas.latex.notation import BRACKETS, is_letter
from workings.derivations.formulas.latex.tree import (
    DOTS,
    ONE,
    Node,
    add,
    div,
    function,
    mul,
    neg,
    number,
    power,
    symbol,
    unknown,
)

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

_MARKS = frozenset({"\\top", "\\intercal", "\\dagger", "T", "@T", "H", "@H"})


def applied(parser: Parser) -> Node:
    """A known function with its base, its power and its argument."""
    start = parser.at
    name = notation.FUNCTIONS[parser.take()[1:]]
    if name == "arg" and parser.peek() in ("@min", "@max"):
        name += parser.take()[1:]
    if name in ("min", "max", "argmin", "argmax") and parser.accept("_"):
        return _extremum(parser, name)
    base, exponent = _scripts(parser, name)
    if exponent == neg(ONE) and name in notation.INVERSES:
        name, exponent = notation.INVERSES[name], None
    elif exponent == neg(ONE):
        raise Unreadable(f"the inverse of {name} is not computed")
    if name.removeprefix("arg") in ("min", "max"):
        separators, arguments = arguments_next(parser) if parser.peek() in BRACKETS else ("", [])
        if set(separators) != {","} or name.startswith("arg"):
            raise Unreadable(f"{name} over a set is not computed")
        return _of_list(name, arguments) if symbol("…") in arguments else function(name, *arguments)
    if name in ("softmax", "vec", "diag") and parser.peek() == "(" and not exponent:
        inner = parser.nested_primary()
        if inner.kind == "element":  # in softmax(x)_i, the subscript picks an entry of the result
            return parser.postfix(Node("element", (function(name, inner.args[0]), *inner.args[1:])))
        return parser.postfix(function(name, inner))
    argument, outer = _operand(parser, start)
    argument = _as_angle(parser, argument) if name in notation.TRIGONOMETRIC else argument
    if name == "log":
        for other in (2, 10):
            if base is None and parser.reading.takes(f"log as to base {other}"):
                base = number(other)
    argument = function("det", argument) if name == "logdet" else argument
    value = function("ln" if name in ("log", "logdet") else name, argument)
    value = div(value, function("ln", base)) if base else value
    value = power(value, exponent) if exponent else value
    return power(value, outer) if outer else value


def _as_angle(parser: Parser, argument: Node) -> Node:
    """cos⟨a, b⟩ is the cosine of the angle between two vectors, and not of their inner product."""
    return unknown("∠(□,□)", *argument.args) if argument.text == "inner" and parser.lenient else argument


def _scripts(parser: Parser, name: str) -> tuple[Node | None, Node | None]:
    """The base of a logarithm, and the power of any function."""
    base = exponent = None
    while parser.peek() in ("_", "^"):
        if parser.take() == "^":
            exponent = parser.argument()
        elif name == "log":
            base = parser.argument()
        else:
            parser.stop(f"{name} over a set is not computed")
    return base, exponent


def _extremum(parser: Parser, name: str) -> Node:
    """A minimum or the like over x, over x > 0, over x ∈ ℝ or over 1 ≤ i ≤ n."""
    start, end = parser.extent()
    constraints = []
    if cuts := parser.find(start, end, (":", "|")):  # over x : Ax = b
        if len(signs := parser.find(cuts[0], end, notation.INEQUALITIES | {"="})) != 1:
            raise Unreadable(f"{name} over a set is not computed")
        pair = parser.between(cuts[0] + 1, signs[0]), parser.between(signs[0] + 1, end)
        constraints, end = [Node("rel", pair, parser.texts[signs[0]])], cuts[0]
    marks = parser.find(start, end, notation.INEQUALITIES | set("∈≻⪰"))
    members = None
    if marks and parser.texts[marks[0]] == "∈":
        members, end, marks = (marks[0] + 1, end), marks[0], []
    sides = [parser.between(a + 1, b) for a, b in pairwise([start - 1, *marks, end])]
    variable = sides[len(sides) == 3]
    if variable.kind != "sym":
        raise Unreadable(f"{name} over a set is not computed")
    tests = [Node("rel", sides[k : k + 2], parser.texts[mark]) for k, mark in enumerate(marks)]
    tests += _membership(parser, name, variable, *members) if members else []
    body = calculus.extended(parser, parser.signed_term(), variable)
    return Node("extremum", (body, variable, Node("all", tests + constraints)), name)


def _membership(parser: Parser, name: str, variable: Node, start: int, end: int) -> list[Node]:
    """What it takes to be in ℝ, in ℝⁿ, in ℝ₊ or in an interval."""
    first, *rest = (text for text in parser.texts[start:end] if text not in ("{", "}"))
    if first == "@double R":
        mark = "".join(rest[1:])
        if sign := {"+": "≤", "≥0": "≤", ">0": "<", "++": "<"}.get(mark):
            return [Node("rel", (number(0), variable), sign)]
        if "_" not in rest:
            return []
    commas = [index for index in range(start, end) if parser.texts[index] == ","]
    if first not in ("[", "(") or len(commas) != 1 or rest[-1] not in ("]", ")"):
        raise Unreadable(f"{name} over a set is not computed")
    lower, upper = parser.between(start + 1, commas[0]), parser.between(commas[0] + 1, end - 1)
    signs = {"[": "≤", "]": "≤"}
    return [
        Node("rel", (lower, variable), signs.get(first, "<")),
        Node("rel", (variable, upper), signs.get(rest[-1], "<")),
    ]


def _of_list(name: str, arguments: list[Node]) -> Node:
    """max(x_1, …, x_n)."""
    run = without_dots(add(arguments[0], DOTS, arguments[-1]))
    if run.kind != "sum":
        raise Unreadable(f"{name} over a set is not computed")
    body, index, lower, upper = run.args
    tests = (Node("rel", (lower, index), "≤"), Node("rel", (index, upper), "≤"))
    return Node("extremum", (body, index, Node("all", tests)), name)


def _operand(parser: Parser, start: int) -> tuple[Node, Node | None]:
    """The argument of sin, ln and the like, which no rule delimits, and a power of the whole."""
    first = parser.peek()
    closed = first in BRACKETS or first in ("{", "|", "\\lvert")
    outer = None
    if first in BRACKETS:
        factors = [parser.nested_primary()]
        if parser.peek() == "^" and _MARKS.intersection(
            (parser.peek(1), parser.peek(2) * (parser.peek(1) == "{"))
        ):
            return factors[0], None  # vec(A)ᵀ
        if parser.peek() == "^":
            inside = parser.reading.takes(f"the power after {parser.spelled(start, parser.at)} as inside it")
            if inside:
                factors = [parser.postfix(factors[0])]
            else:
                parser.at += 1
                outer = parser.argument()
        elif parser.peek() == "!":
            factors = [parser.postfix(factors[0])]
    else:
        factors = [parser.signed_factor()]
    closed |= first == "\\frac" and bool(factors[0].free)
    while outer is None and not (parser.integrals and calculus.differential_next(parser)):
        text = parser.peek()
        joined = text in ("/", "·") and not closed
        if not joined and not parser.plain_next():
            break
        usual = not (closed or joined or parser.spaced) and (is_letter(text) or not factors[-1].free)
        usual &= text not in BRACKETS or parser.texts[start][1:] in notation.TRIGONOMETRIC
        so_far = parser.spelled(start, parser.at)
        if usual == parser.reading.takes(
            f"the argument of {so_far} as {'ending' if usual else 'going on'} there", first not in BRACKETS
        ):
            break
        parser.at += joined
        factors = [div(mul(*factors), parser.factor())] if text == "/" else [*factors, parser.signed_factor()]
    return mul(*factors), outer
