"""sin, ln and the like, whose argument need not be in brackets."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import calculus, notation
from workings.derivations.formulas.latex.names import arguments_next
from workings.derivations.formulas.latex.notation import BRACKETS, is_letter
from workings.derivations.formulas.latex.tree import ONE, Node, div, function, mul, neg, number, power, symbol

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser


def applied(parser: Parser) -> Node:
    """A known function with its base, its power and its argument."""
    start = parser.at
    name = notation.FUNCTIONS[parser.take()[1:]]
    base = exponent = None
    while parser.peek() in ("_", "^"):
        if parser.take() == "^":
            exponent = parser.argument()
        elif name == "log":
            base = parser.argument()
        else:
            parser.stop(f"{name} over a set is not computed")
    if exponent == neg(ONE) and name in notation.INVERSES:
        name, exponent = notation.INVERSES[name], None
    elif exponent == neg(ONE):
        raise Unreadable(f"the inverse of {name} is not computed")
    if name in ("min", "max"):
        separators, arguments = arguments_next(parser) if parser.peek() in BRACKETS else ("", [])
        if set(separators) != {","} or symbol("…") in arguments:
            raise Unreadable(f"{name} over a set is not computed")
        return function(name, *arguments)
    argument, outer = _operand(parser, start)
    if name == "log":
        for other in (2, 10):
            if base is None and parser.reading.takes(f"log as to base {other}"):
                base = number(other)
    value = function("ln" if name == "log" else name, argument)
    value = div(value, function("ln", base)) if base else value
    value = power(value, exponent) if exponent else value
    return power(value, outer) if outer else value


def _operand(parser: Parser, start: int) -> tuple[Node, Node | None]:
    """The argument of sin, ln and the like, which no rule delimits, and a power of the whole."""
    first = parser.peek()
    closed = first in BRACKETS or first in ("{", "|", "\\lvert")
    outer = None
    if first in BRACKETS:
        factors = [parser.nested_primary()]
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
