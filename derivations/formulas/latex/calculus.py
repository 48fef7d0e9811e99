"""Operators that bind a variable: sums, products, integrals, limits and [F]_a^b."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation, ranges
from workings.derivations.formulas.latex.notation import SIGNS, is_letter
from workings.derivations.formulas.latex.ranges import Range
from workings.derivations.formulas.latex.tree import (
    EULER,
    INFINITY,
    ONE,
    TWO,
    ZERO,
    Node,
    add,
    factors_of,
    mul,
    neg,
    swapped,
    symbol,
    unknown,
)

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

UPRIGHT_D, ITALIC_D, PARTIAL = symbol("upright d"), symbol("d"), symbol("∂")
UNSTATED = symbol("the number of terms")
USUAL_VARIABLES = "xtuyzsrθv"


def is_mark(node: Node) -> bool:
    """Whether this is the d or ∂ of a differential."""
    return node.kind == "sym" and node in (UPRIGHT_D, ITALIC_D, PARTIAL)


def differential_next(parser: Parser) -> bool:
    """Whether dx or the like comes next."""
    text, following = parser.peek(), parser.peek(1)
    if text == "d" and following == "^":
        return "3" in (parser.peek(2), parser.peek(3)) and parser.lenient
    return text == "@d" or (text == "d" and (is_letter(following) or following in notation.ACCENTS))


def _is_volume(node: Node) -> bool:
    """Whether this is the d³ of d³r."""
    return node.kind == "pow" and node.args[0] in (UPRIGHT_D, ITALIC_D)


def ends_integrand(factors: list[Node]) -> bool:
    """Whether the factors so far close with a differential, as in f dx, and do not just open with it."""
    last = factors_of(factors[-1])
    tail = [*factors[-2:-1], *last]
    # An italic d² may as well be a squared distance.
    if len(tail) > 1 and (is_mark(tail[-2]) or (_is_volume(tail[-2]) and tail[-2].args != (ITALIC_D, TWO))):
        return len(factors) + len(last) > 3
    return len(factors) > 1 and _without_differential(factors[-1:]) is not None and factors[-1].kind == "div"


def _without_differential(factors: Sequence[Node]) -> tuple[Node, Node] | None:
    """A product without its differential, and what that is the differential of."""
    for index in reversed(range(len(factors))):
        factor, before, after = factors[index], factors[:index], factors[index + 1 :]
        if is_mark(factor) and after and (factor == UPRIGHT_D or after[0].kind == "sym" or len(after) == 1):
            return mul(*before, *after[1:]), after[0]
        if factor.kind in ("div", "neg", "mul"):
            inner = factor.args if factor.kind == "mul" else factors_of(factor.args[0])
            if found := _without_differential(inner):
                rest = found[0] if factor.kind == "mul" else factor.with_args((found[0], *factor.args[1:]))
                return mul(*before, rest, *after), found[1]
    return None


def _without_volume(factors: Sequence[Node]) -> tuple[Node, Node] | None:
    """The same for d³r, which leaves an unknown weight: the integral is linear, and no more is known."""
    for index, factor in enumerate(factors):
        before, after = factors[:index], factors[index + 1 :]
        if _is_volume(factor) and after and after[0].kind == "sym":
            return mul(*before, *after[1:], unknown(f"d^{factor.args[1]!r}", after[0])), after[0]
        if factor.kind == "div" and (found := _without_volume(factors_of(factor.args[0]))):
            return mul(*before, factor.with_args((found[0], factor.args[1])), *after), found[1]
    return None


def _scripts(parser: Parser) -> tuple[Range | None, Range | None]:
    found: dict[str, Range] = {}
    while parser.peek() in ("_", "^") and parser.peek() not in found:
        mark, start = parser.take(), parser.at
        if parser.peek() in ("\\frac", "\\sqrt") or parser.peek() in notation.ACCENTS:
            parser.nested_primary()
            found[mark] = start, parser.at
        else:
            found[mark] = parser.extent()
    return found.get("_"), found.get("^")


def _setting(parser: Parser, span: Range, marks: tuple[str, ...] = ("=",)) -> tuple[Node | None, Range]:
    """The x and the a of x = a."""
    found = parser.find(*span, marks)
    if not found:
        return None, span
    variable = parser.between(span[0], found[0])
    if variable.kind != "sym":
        raise Unreadable(f"'{parser.spelled(span[0], found[0])}' is not a variable")
    return variable, (found[0] + 1, span[1])


def _series(kind: str, parser: Parser) -> Node:
    start = parser.at - 1
    below, above = _scripts(parser)
    upper = parser.between(*_setting(parser, above)[1]) if above else UNSTATED
    indices, lower, upper, members, test, weight = ranges.span(parser, below, upper, above is not None)
    if weight and kind == "prod":
        raise Unreadable("the range of a product is not read")
    index, outer = indices[-1], parser.summed
    parser.summed = outer | {it.text: (lower, upper) for it in indices}
    try:
        factors, outside = [neg(ONE)] * parser.accept("-") + parser.factors(), list[Node]()
    finally:
        parser.summed = outer
    if kind == "prod" and any(factor.mentions(index.text) for factor in factors):
        last = max(place for place, factor in enumerate(factors) if factor.mentions(index.text))
        product = parser.spelled(start, parser.at)
        if factors[last + 1 :] and not parser.reading.takes(f"the last factors of {product} as inside it"):
            factors, outside = factors[: last + 1], factors[last + 1 :]
    body = extended(parser, mul(*factors), index)
    body = mul(weight, body) if weight else body
    if test is not None:
        body = Node("cases", (body, test, ZERO if kind == "sum" else ONE, Node("all")))
    for index in reversed(indices):
        terms = [Node("at", (body, index, member)) for member in members or ()]
        body = (add if kind == "sum" else mul)(*terms) if terms else Node(kind, (body, index, lower, upper))
    return mul(body, *outside)


def extended(parser: Parser, body: Node, variable: Node) -> Node:
    """The body of a sum or limit, with the terms after it that still use its variable."""
    terms = [body]
    while parser.peek() in SIGNS:
        signs = (i for i in parser.level(parser.at + 1, parser.end) if parser.texts[i] in SIGNS)
        coming = parser.texts[parser.at : next(signs, parser.end)]
        if variable.text not in coming or any(text in OPERATORS for text in coming):
            break
        if parser.reading.takes(
            f"the terms from {parser.spelled(parser.at, parser.end)} on as outside", False
        ):
            break
        terms.append(parser.signed_term())
    return add(*terms)


def _integrand(parser: Parser) -> tuple[Node, Node, bool]:
    """What is integrated, by which variable, and whether that has several dimensions."""
    parser.integrals += 1
    terms = []
    while True:
        sign = parser.take() if parser.peek() in ("+", "-") else "+"
        factors = parser.factors(integrand=True)
        volume = _without_volume(factors) if parser.lenient else None
        plain = _without_differential(factors)
        found = plain or volume
        term = found[0] if found else mul(*factors)
        terms.append(neg(term) if sign == "-" else term)
        if found:
            break
        if parser.peek() not in ("+", "-"):
            raise Unreadable("an integral has no differential")
    if not plain and len(terms) > 1:
        raise Unreadable("it is not clear which terms an integral takes")
    parser.integrals -= 1
    return add(*terms), found[1], not plain


def _integral(parser: Parser, closed: bool = False) -> Node:
    if closed and not parser.lenient:
        raise Unreadable("an integral over a closed path is not computed")
    below, above = _scripts(parser)
    body, variable, is_volume = _integrand(parser)
    if is_volume:  # d³r is that of a bold r
        named = (f"{notation.BOLD}{variable.text}", variable.text + notation.ARROW)
        vector = next((symbol(name) for name in named if name in body.free), variable)
        body, variable = swapped(body, variable, vector), vector
    body = mul(unknown("∮", variable), body) if closed else body
    if variable == EULER:
        body, variable = swapped(body, EULER, symbol("e")), symbol("e")
    if variable.kind != "sym":  # d(g(z)) is g'(z) dz
        inner, variable = variable, variable_of(parser, variable, body.free)
        body = mul(body, Node("deriv", (inner, variable)))
    parser.habits = parser.habits._replace(variables=(variable.text, *parser.habits.variables[:3]))
    if below and above:
        lower, upper = (parser.between(*_setting(parser, span)[1]) for span in (below, above))
    elif below and parser.texts[slice(*below)] == ["@double R"]:
        lower, upper = neg(INFINITY), INFINITY
    elif below or is_volume or closed:
        lower, upper = ZERO, symbol(f"the extent of {parser.spelled(*below) if below else 'its domain'}")
    else:
        return Node("antideriv", (body, variable))
    return Node("int", (body, variable, lower, upper))


def variable_of(parser: Parser, body: Node, likely: frozenset[str]) -> Node:
    """The variable in `body` that the notation leaves unsaid."""
    symbols = {node.text: node for node in body.walk() if node.kind == "sym" and node.text in body.free}
    heads = {node.args[0].text for node in body.walk() if node.kind == "apply"}
    recent = [name for name in parser.habits.variables if name in symbols]
    ranked = sorted(
        symbols.keys() - heads,
        key=lambda name: (
            name not in likely,
            name not in recent[:1],
            f"{USUAL_VARIABLES}{name}".index(name),
            name,
        ),
    )
    if not ranked:
        return symbol("the variable")
    for other in ranked[1:4]:
        if parser.reading.takes(f"{other} as the variable, and not {ranked[0]}", other in likely):
            return symbols[other]
    return symbols[ranked[0]]


def limits_next(parser: Parser) -> bool:
    """Whether the limits of [F]_a^b or [F]_{x=a} come next."""
    if parser.peek() not in ("_", "^"):
        return False
    start = parser.at
    found = {}
    while parser.peek() in ("_", "^") and parser.peek(1):
        mark = parser.take()
        found[mark] = parser.extent()
    parser.at = start
    if "_" in found and parser.spelled(*found["_"]) == "·":  # [a]_×²
        return False
    return "_" in found and ("^" in found or bool(parser.find(*found["_"], ("=",))))


def evaluated(parser: Parser, body: Node) -> Node:
    """`body` between the limits that come next, or at the point that does."""
    below, above = _scripts(parser)
    if below is None:
        parser.stop()
    variable, span = _setting(parser, below)
    lower = parser.between(*span)
    if above is None:
        if variable is None:
            raise Unreadable("a bar with a subscript names no variable")
        return Node("at", (body, variable, lower))
    named, span = _setting(parser, above)
    upper = parser.between(*span)
    recent = body.free & set(parser.habits.variables[:1])
    variable = variable or named or variable_of(parser, body, recent or body.free - lower.free - upper.free)
    return Node("bracket", (body, variable, lower, upper))


def _limit(parser: Parser) -> Node:
    below, _ = _scripts(parser)
    if below:
        below = below[0], [*parser.find(*below, (";",)), below[1]][0]
    if below and (arrow := "".join(parser.texts[below[1] - 4 : below[1]])) in ("^2→0", "^2→∞"):  # σ² → 0
        root, target = parser.between(below[0], below[1] - 4), ZERO if arrow[-1] == "0" else INFINITY
        return Node(
            "lim", (extended(parser, parser.signed_term(), root), root, target), "+" * (target == ZERO)
        )
    variable, (start, end) = _setting(parser, below, ("→",)) if below else (None, (0, 0))
    if variable is None:
        raise Unreadable("a limit does not say what tends to what")
    texts = parser.texts[start:end]
    side = ""
    for ending in (["^", "+"], ["^", "-"], ["^", "{", "+", "}"], ["^", "{", "-", "}"], ["+"], ["-"]):
        if texts[-len(ending) :] == ending:
            side, end = "+" if "+" in ending else "-", end - len(ending)
            break
    target = parser.between(start, end)
    return Node("lim", (extended(parser, parser.signed_term(), variable), variable, target), side)


OPERATORS: dict[str, Callable[[Parser], Node]] = {
    "\\sum": partial(_series, "sum"),
    "\\prod": partial(_series, "prod"),
    "\\int": _integral,
    "\\oint": partial(_integral, closed=True),
    "\\lim": _limit,
}
