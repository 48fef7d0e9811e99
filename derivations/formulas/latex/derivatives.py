"""Fractions, and the derivatives that are written like them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex.calculus import (
    USUAL_VARIABLES,
    differential_next,
    is_mark,
    variable_of,
)
from workings.derivations.formulas.latex.notation import BRACKETS, SIGNS
from workings.derivations.formulas.latex.tree import (
    Node,
    base_of,
    div,
    factors_of,
    function,
    has_unknown_notation,
    mul,
    swapped,
    symbol,
)

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

MAX_ORDER = 4


def _order(node: Node) -> int:
    return int(node.text) if node.kind == "num" and node.text in tuple("1234") else 0


def _derivative(top: Node, bottom: Node) -> tuple[Node | None, list[Node]] | None:
    """What is differentiated, if it is written on top, and by which variables."""
    (mark, *body), below = factors_of(top), factors_of(bottom)
    if not is_mark(mark.args[0] if mark.kind == "pow" else mark) or len(below) % 2:
        return None
    variables: list[Node] = []
    for d, part in zip(below[::2], below[1::2], strict=True):
        # In d/dσ² the square belongs to the variable, as the top has no order to match it.
        repeated = part.kind == "pow" and mark.kind == "pow"
        variable, times = (part.args[0], _order(part.args[1])) if repeated else (part, 1)
        if not is_mark(d):
            return None
        variables += [variable] * times
        if not times or len(variables) > MAX_ORDER:
            raise Unreadable("a derivative of this order is not computed")
    if len(variables) != (_order(mark.args[1]) if mark.kind == "pow" else 1):
        raise Unreadable("the orders above and below the line of a derivative differ")
    return mul(*body) if body else None, variables


def _differentiated(parser: Parser, body: Node, variables: list[Node]) -> Node:
    for variable in variables:
        if variable.kind == "sym" or (variable.text == "transpose" and variable.args[0].kind == "sym"):
            body = Node("deriv", (body, variable))
        elif variable.kind == "matrix":  # ∂(x, y)/∂(r, θ)
            body = function("gradient", body, variable)
        elif len(variable.free) == 1 and "apply" not in variable.kinds:  # by the chain rule
            inner = next(node for node in variable.walk() if node.kind == "sym")
            body = div(Node("deriv", (body, inner)), Node("deriv", (variable, inner)))
        elif parser.lenient and (found := _by_component(body, variable)):
            body = found
        else:
            raise Unreadable("a derivative with respect to a function is not computed")
    return body


def _by_component(body: Node, variable: Node) -> Node | None:
    """A derivative by q^i or R(k), each taken as one symbol. None if other components of it are about."""
    if variable.kind not in ("pow", "apply") or any(part.kind != "sym" for part in variable.args):
        return None
    letter, *indices = variable.args
    name = symbol(base_of(letter) + ("^" if variable.kind == "pow" else "(·)"), [*letter.args[1:], *indices])
    inside = swapped(body, variable, name)
    if letter.text in inside.free or (inside is body and body.kind != "sym"):
        return None
    slope = Node("deriv", (inside, name))
    return slope if inside is body else Node("at", (slope, name, variable))


def quotient(parser: Parser, top: Node, bottom: Node) -> Node:
    """top/bottom, which may be dy/dx."""
    found = _derivative(top, bottom)
    return _differentiated(parser, found[0], found[1]) if found and found[0] else div(top, bottom)


def fraction(parser: Parser) -> Node:
    """A fraction, or a derivative in Leibniz's notation."""
    top, bottom = parser.argument(), parser.argument()
    found = _derivative(top, bottom)
    if found is None:
        return div(top, bottom)
    body, variables = found
    if body is None:
        body = operand(parser)
    elif body.kind == "sym" and parser.peek() == "(" and not parser.spaced:
        usual = not parser.find(parser.at + 1, parser.closing(), SIGNS)
        if usual != parser.reading.takes(
            f"the bracket after d{body.text} as {'a factor' if usual else 'a point'}"
        ):
            point = parser.nested_primary()
            derivative = _differentiated(parser, Node("apply", (body, variables[0])), variables)
            return derivative if point == variables[0] else Node("at", (derivative, variables[0], point))
    return _differentiated(parser, body, variables)


def operand(parser: Parser) -> Node:
    """What d/dx acts on: a bracket, or else the rest of the term."""
    start, bracket = parser.at, parser.peek() in BRACKETS
    factors = [parser.signed_factor()]
    bracket &= factors[0].text != "transpose"  # (Ax − b)ᵀ is only the start of a form
    if (parser.starts_factor() or parser.peek() in ("·", "/")) and not differential_next(parser):
        scope = "more than" if bracket else "only"
        if bracket == parser.reading.takes(
            f"the derivative as of {scope} {parser.spelled(start, parser.at)}"
        ):
            if parser.accept("/"):
                return div(factors[0], parser.factor())
            parser.accept("·")
            factors += parser.factors()
    return mul(*factors)


def subscripted_derivative(parser: Parser) -> Node:
    """∂_x f or ∂_x^2 f, after its underscore."""
    with parser.strictly():
        variables = list(factors_of(parser.argument()))
    variables *= _order(parser.argument()) if parser.accept("^") else 1
    named = parser.habits.special or all(variable.text in tuple("txyzrθ") for variable in variables)
    if not (0 < len(variables) <= MAX_ORDER and named):
        raise Unreadable("a derivative by an index is not computed")
    return _differentiated(parser, parser.factor(), variables)


def primed(parser: Parser, body: Node) -> Node:
    """The derivative (…)′, by a variable that is left unsaid."""
    if has_unknown_notation(body):
        raise Unreadable("a prime on a bracket names no variable")
    if not parser.habits.matrices.isdisjoint(body.free):
        return function("transpose", body)
    if "transpose" in body.kinds or not body.free & set(USUAL_VARIABLES):
        raise Unreadable("a prime on a bracket names no variable")
    return Node("deriv", (body, variable_of(parser, body, body.free & set("xt"))), "'")
