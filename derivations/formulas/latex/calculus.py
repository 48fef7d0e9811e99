"""Operators that bind a variable: sums, products, integrals, limits and [F]_a^b."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from workings.derivations.errors import Unreadable
from workings.derivations.formulas.latex import notation
from workings.derivations.formulas.latex.notation import SIGNS, is_letter
from workings.derivations.formulas.latex.tree import (
    EULER,
    INFINITY,
    ONE,
    ZERO,
    Node,
    add,
    factors_of,
    mul,
    neg,
    swapped,
    symbol,
)

if TYPE_CHECKING:
    from workings.derivations.formulas.latex.parser import Parser

UPRIGHT_D, ITALIC_D, PARTIAL = symbol("upright d"), symbol("d"), symbol("∂")
UNSTATED = symbol("the number of terms")
USUAL_VARIABLES = "xtuyzsrθv"
Range = tuple[int, int]


def is_mark(node: Node) -> bool:
    """Whether this is the d or ∂ of a differential."""
    return node.kind == "sym" and node in (UPRIGHT_D, ITALIC_D, PARTIAL)


def differential_next(parser: Parser) -> bool:
    """Whether dx or the like comes next."""
    text, following = parser.peek(), parser.peek(1)
    return text == "@d" or (text == "d" and (is_letter(following) or following in notation.ACCENTS))


def ends_integrand(factors: list[Node]) -> bool:
    """Whether the factors so far close with a differential, as in f dx, and do not just open with it."""
    last = factors_of(factors[-1])
    tail = [*factors[-2:-1], *last]
    if len(tail) > 1 and is_mark(tail[-2]):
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


class _Span(NamedTuple):
    """What stands under and over a sum: its indices, their common range, and what they must meet."""

    indices: list[Node]
    lower: Node
    upper: Node
    members: list[Node] | None = None
    test: Node | None = None


def _indices(parser: Parser, start: int, end: int) -> list[Node]:
    commas = parser.find(start, end, (",",))
    found = [parser.between(a + 1, b) for a, b in pairwise([start - 1, *commas, end])]
    if any(index.kind != "sym" for index in found):
        raise Unreadable(f"'{parser.spelled(start, end)}' is not an index")
    return found


def _span(parser: Parser, below: Range, above: Range | None) -> _Span:
    start, end = below
    upper = parser.between(*_setting(parser, above)[1]) if above else UNSTATED
    if (cuts := parser.find(start, end, (";", ","))) and parser.find(start, cuts[-1], ("=",)):  # j = 1, j ≠ i
        return _span(parser, (start, cuts[-1]), above)._replace(test=_test(parser, cuts[-1] + 1, end))
    marks = parser.find(start, end, ("=", "∈", "≥", "≤", "<", "≠"))
    signs = "".join(parser.texts[mark] for mark in marks)
    if signs in ("≤≤", "≤<≤") and not above:  # 1 ≤ i ≤ n, or 1 ≤ i < j ≤ n
        ends = parser.between(start, marks[0]), parser.between(marks[-1] + 1, end)
        indices = [index for a, b in pairwise(marks) for index in _indices(parser, a + 1, b)]
        return _Span(indices, *ends, test=Node("rel", indices, "<") if "<" in signs else None)
    if len(marks) > 1:
        raise Unreadable(f"the range '{parser.spelled(start, end)}' is not read")
    indices = _indices(parser, start, marks[0] if marks else end)
    if signs == "∈":
        size = symbol(f"the size of {parser.spelled(marks[0] + 1, end)}")
        return _Span(indices, ONE, size, _members(parser, marks[0] + 1, end))
    if signs in ("=", "≥"):
        return _Span(
            indices, parser.between(marks[0] + 1, end), INFINITY if signs == "≥" and not above else upper
        )
    if signs in ("<", "≤") and not parser.habits.special:  # a claim is tried both ways
        raise Unreadable(f"the range '{parser.spelled(start, end)}' does not say which letters are summed")
    return _Span(indices, ONE, upper, test=_test(parser, start, end) if signs else None)


def _test(parser: Parser, start: int, end: int) -> Node:
    marks = parser.find(start, end, notation.INEQUALITIES | {"≠"})
    if len(marks) != 1:
        raise Unreadable(f"the range '{parser.spelled(start, end)}' is not read")
    return Node(
        "rel", (parser.between(start, marks[0]), parser.between(marks[0] + 1, end)), parser.texts[marks[0]]
    )


def _series(kind: str, parser: Parser) -> Node:
    start = parser.at - 1
    below, above = _scripts(parser)
    if below is None:
        raise Unreadable("a sum or product names no index")
    indices, lower, upper, members, test = _span(parser, below, above)
    index = indices[-1]
    factors, outside = [neg(ONE)] * parser.accept("-") + parser.factors(), list[Node]()
    if kind == "prod" and any(factor.mentions(index.text) for factor in factors):
        last = max(place for place, factor in enumerate(factors) if factor.mentions(index.text))
        product = parser.spelled(start, parser.at)
        if factors[last + 1 :] and not parser.reading.takes(f"the last factors of {product} as inside it"):
            factors, outside = factors[: last + 1], factors[last + 1 :]
    body = extended(parser, mul(*factors), index)
    if test is not None:
        body = Node("cases", (body, test, ZERO if kind == "sum" else ONE, Node("all")))
    for index in reversed(indices):
        terms = [Node("at", (body, index, member)) for member in members or ()]
        body = (add if kind == "sum" else mul)(*terms) if terms else Node(kind, (body, index, lower, upper))
    return mul(body, *outside)


def _members(parser: Parser, start: int, end: int) -> list[Node] | None:
    if parser.texts[start : start + 1] != ["\\{"] or "…" in parser.texts[start:end]:
        return None
    commas = parser.find(start + 1, end - 1, (",",))
    return [parser.between(a + 1, b) for a, b in pairwise([start, *commas, end - 1])]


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


def _integral(parser: Parser) -> Node:
    below, above = _scripts(parser)
    parser.integrals += 1
    terms = []
    while True:
        sign = parser.take() if parser.peek() in ("+", "-") else "+"
        factors = parser.factors(integrand=True)
        found = _without_differential(factors)
        term = found[0] if found else mul(*factors)
        terms.append(neg(term) if sign == "-" else term)
        if found:
            break
        if parser.peek() not in ("+", "-"):
            raise Unreadable("an integral has no differential")
    parser.integrals -= 1
    body, variable = add(*terms), found[1]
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
    elif below:
        lower, upper = ZERO, symbol(f"the extent of {parser.spelled(*below)}")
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
    "\\lim": _limit,
}
