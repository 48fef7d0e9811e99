"""Small changes to a written formula, of the kinds that slips are made of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import sympy
from sympy import Add, Basic, Expr, Integral, Limit, Mul, Pow, Product, S, Sum, Symbol, Tuple

from workings.derivations.formulas.decimals import Decimal, exact
from workings.derivations.printing import text

_CONFUSED = (
    "sin cos, sinh cosh, tan cot, asin acos, floor ceiling, Min Max, erf erfc, exp log, "
    "factorial gamma, sin tan"
)
_PARTNERS = [tuple(getattr(sympy, name) for name in pair.split()) for pair in _CONFUSED.split(",")]
_RELATIONS = {"<": "<= >", ">": ">= <", "<=": ">=", ">=": "<=", "==": ">= <=", "!=": "=="}


@dataclass(frozen=True)
class Edit:
    """A changed formula. The words are put together only for the edit that is kept."""

    formula: Basic
    words: Callable[[], str]

    @property
    def description(self) -> str:
        """What was wrong, and what it should be."""
        return self.words()


# A rule gives replacements for one part, each with the name of the slip.
Rule = Callable[[Any, Any, list[Symbol]], Iterator[tuple[str, Basic]]]


def edits(formula: Basic, symbols: list[Symbol]) -> Iterator[Edit]:
    """Every formula one edit away, the likeliest slips first. `symbols` may stand for each other."""
    places = list(_places(formula, None, lambda new: new, symbols))
    for rule in _RULES:
        for part, parent, rebuilt, scope in places:
            for slip, new in rule(part, parent, scope):
                try:
                    yield Edit(rebuilt(new), _words(slip, part, new, parent))
                except (TypeError, ValueError):
                    continue


def _words(slip: str, old: Basic, new: Basic, parent: Any) -> Callable[[], str]:
    def words() -> str:
        # A bare number may stand in several places.
        placed = old.is_Atom and old.is_number and isinstance(parent, Expr) and len(text(parent)) < 40
        place = f"in {text(parent)}, " if placed else ""
        return f"{slip}: {place}{text(old)} should be {text(new)}"

    return words


def _places(node: Any, parent: Any, rebuilt: Callable[[Basic], Basic], scope: list[Symbol]) -> Iterator[Any]:
    """Each part, with a function that puts another in its place, and the symbols that it could mention."""
    if isinstance(node, Expr) or node.is_Relational:
        yield node, parent, rebuilt, scope
    for i, part in enumerate(node.args):
        binds = (isinstance(node, Tuple) and i == 0) or (isinstance(node, Limit) and i in (1, 3))
        if binds or (node.is_Derivative and i):
            continue
        bound = [node.args[1]] if isinstance(node, Limit) else getattr(node, "bound_symbols", [])

        def inner(new: Basic, i: int = i) -> Basic:
            return rebuilt(unevaluated(node, *node.args[:i], new, *node.args[i + 1 :]))

        yield from _places(part, node, inner, [*scope, *bound] if i == 0 else scope)


def unevaluated(node: Any, *parts: Basic) -> Basic:
    """A node like this one on other parts, as written."""
    plain = node.is_Add or node.is_Mul or node.is_Pow or node.is_Function or node.is_Relational
    return node.func(*parts, evaluate=False) if plain and not node.is_Boolean else node.func(*parts)


def negated(term: Expr) -> Expr:
    """Minus the term, as it would be written."""
    if term.is_Number:
        return -term
    first, *rest = Mul.make_args(term)
    if first.is_Number and rest:
        return Mul(*([-first] if first != -1 else []), *rest, evaluate=False)
    return Mul(S.NegativeOne, first, *rest, evaluate=False)


def _is_negative(term: Expr) -> bool:
    return bool(Mul.make_args(term)[0].is_Number and Mul.make_args(term)[0].is_negative)


def _is_syntax(part: Any, parent: Any) -> bool:
    """The -1 of a minus sign or of a division, which nobody typed."""
    return part is S.NegativeOne and parent is not None and (parent.is_Mul or parent.is_Pow)


def _swapped(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if part.is_Add and len(part.args) == 2 and sum(map(_is_negative, part.args)) == 1:
        yield "the terms are swapped", Add(*sorted(map(negated, part.args), key=_is_negative), evaluate=False)
    elif part.is_Add and len(part.args) > 2:  # n - r + 1 for n + r - 1, as from a bracket opened wrongly
        for i in range(1, len(part.args) - 1):
            yield (
                "a bracket has the wrong sign",
                Add(*part.args[:i], *map(negated, part.args[i:]), evaluate=False),
            )
    if isinstance(part, Integral) and len(part.limits[-1]) == 3:
        x, lower, upper = part.limits[-1]
        yield "the limits are swapped", Integral(part.function, *part.limits[:-1], (x, upper, lower))


def _signs(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if part.is_Add:
        for i, term in reversed(list(enumerate(part.args))):
            size = negated(term) if _is_negative(term) else term
            yield (
                f"the sign of {text(size)} is flipped",
                unevaluated(part, *part.args[:i], negated(term), *part.args[i + 1 :]),
            )
    if (
        isinstance(part, Expr)
        and part != 0
        and not (parent is not None and (parent.is_Add or parent.is_Mul))
        and not _is_syntax(part, parent)
    ):
        yield "the sign is flipped", negated(part)


def _complements(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if part.is_Add and len(part.args) == 2 and S.One in part.args:
        other = part.args[part.args[0] is S.One]
        if _is_negative(other):
            yield "a complement is one too many", negated(other)
    elif (
        isinstance(part, Expr)
        and (part.is_Symbol or parent is None or parent.is_Equality)
        and not part.is_integer
    ):
        yield "a complement is missing", Add(1, negated(part), evaluate=False)


def _numbers(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if _is_syntax(part, parent) or not (part.is_Rational or isinstance(part, Decimal)):
        return
    value = exact(part)
    role = (
        "a limit"
        if isinstance(parent, Tuple)
        else "an exponent"
        if parent is not None and parent.is_Pow and part is parent.exp
        else "a number"
    )
    if part is S.One and parent is not None and parent.is_Mul:  # the 1 of 1/x
        yield from ((f"a factor of {other} is missing", other) for other in (S(2), S.Half))
    if value.is_Integer:
        yield from ((f"{role} is off by one", value + step) for step in (1, -1))
    if value:
        yield from (("a power of ten", value * S(10) ** n) for n in (1, -1, 2, -2, 3, -3))
        near = (2 * value, value / 2, value + 2, value - 2, value + 1, value - 1, 1 / value)
        yield from ((f"{role} is wrong", other) for other in near if other != value)


def _indices(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    limit = isinstance(parent, Tuple) and part.is_integer
    if part.is_Symbol or (limit and not part.is_Number):
        role = "a limit" if limit else "an index" if part.is_integer else "a term"
        yield from ((f"{role} is off by one", part + step) for step in (1, -1))


def _offsets(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if part.is_Symbol and part.is_integer:
        yield from ((f"a count is off by {abs(step)}", part + step) for step in (2, -2, 3, -3))


def _operations(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if part.is_Relational:
        for sign in _RELATIONS[part.rel_op].split():
            yield "the relation is wrong", sympy.Rel(*part.args, sign, evaluate=False)
    elif parent is not None and parent.is_Mul and part is not S.NegativeOne and part != 0:
        inverse = part.base if part.is_Pow and part.exp == -1 else Pow(part, -1, evaluate=False)
        yield "a factor is on the wrong side of the fraction", inverse
    for pair in _PARTNERS:
        if part.func in pair:
            yield "the function is wrong", pair[part.func == pair[0]](*part.args, evaluate=False)
    if isinstance(part, Sum | Product):
        yield "the operator is wrong", (Product if isinstance(part, Sum) else Sum)(*part.args)
    if part.is_Function and len(part.args) == 2 and isinstance(part, Expr) and not part.is_Piecewise:
        yield "the arguments are swapped", unevaluated(part, *part.args[::-1])


def _symbols(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if part.is_Symbol:
        yield from (("the symbol is wrong", other) for other in scope if other != part)
    elif parent is None or parent.is_Relational:
        for a, b in combinations(sorted(part.free_symbols, key=str), 2):
            with sympy.evaluate(False):
                swapped = part.xreplace({a: b, b: a})
            yield f"{text(a)} and {text(b)} are swapped", swapped


def _omissions(part: Any, parent: Any, scope: list[Symbol]) -> Iterator[tuple[str, Basic]]:
    if not isinstance(part, Expr) or _is_syntax(part, parent):
        return
    if part.is_Add or part.is_Mul:
        for i, extra in enumerate(part.args):
            if extra is not S.NegativeOne:
                rest = unevaluated(part, *part.args[:i], *part.args[i + 1 :])
                yield f"the {'term' if part.is_Add else 'factor'} {text(extra)} is one too many", rest
    elif (part.is_Function and len(part.args) == 1) or (part.is_Pow and part.exp != -1):
        yield "a power is one too many" if part.is_Pow else "a function is one too many", part.args[0]
    if part.is_Symbol or parent is None or parent.is_Relational or (parent.is_Add and not part.is_Number):
        yield "a square is missing", Pow(part, 2, evaluate=False)
        yield "a square root is missing", Pow(part, S.Half, evaluate=False)
        yield "an absolute value is missing", sympy.Abs(part, evaluate=False)
        yield from ((f"a factor of {c} is missing", Mul(c, part, evaluate=False)) for c in (S(2), S.Half))
    elif parent.is_Function and not part.is_Number:
        yield from ((f"a factor of {c} is missing", Mul(c, part, evaluate=False)) for c in (S(2), S.Half))
    if isinstance(parent, Integral) and part is parent.function:
        x = parent.limits[0][0]
        for factor in (x, *jacobians(part, x)):
            yield "a Jacobian is missing", Mul(factor, part, evaluate=False)


def jacobians(formula: Expr, x: Symbol) -> Iterator[Expr]:
    """The derivatives of the inner functions of x: what a change of variable would have brought in."""
    inner = (
        a
        for part in sympy.preorder_traversal(exact(formula))
        if part.is_Function or part.is_Pow
        for a in (part, *part.args)
    )
    slopes = (a.diff(x) for a in inner if isinstance(a, Expr) and a.has(x) and sympy.count_ops(a) < 8)
    for slope in dict.fromkeys(slopes):
        if slope not in (0, 1, -1):
            yield from (slope, -slope)


_RULES: tuple[Rule, ...] = (
    _swapped,
    _signs,
    _complements,
    _numbers,
    _operations,
    _symbols,
    _indices,
    _omissions,
    _offsets,
)
