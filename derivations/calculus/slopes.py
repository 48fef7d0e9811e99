"""Derivatives of a written formula, with no rewriting. A part that recurs is differentiated once."""

from functools import cache
from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, S

from workings.derivations.formulas import terms
from workings.derivations.formulas.functions import record_of
from workings.derivations.formulas.functions.record import Regularity
from workings.derivations.formulas.terms import At, Entry, built, leaves, raised, with_args
from workings.derivations.matrices.grids import product, total


class Partial(terms.Term):
    """`Partial(f, orders, arguments...)` is a partial derivative of an unknown smooth function."""

    __slots__ = ()


def differentiated(formula: Expr, x: Basic) -> Expr:
    """The derivative by a real symbol. That of a part with no sure rule is left standing."""

    @cache
    def slope(node: Any) -> Expr:
        if x not in leaves(node) or isinstance(node, Entry):
            return S.Zero
        if node == x:
            return S.One
        rule = _RULES.get(type(node), _of_function)
        found = rule(node, slope, x)
        return terms.slope(node, x) if found is None else found

    return slope(formula)


def _of_product(node: Any, slope: Any, x: Basic) -> Expr:
    return total(
        product(*node.args[:i], slope(part), *node.args[i + 1 :]) for i, part in enumerate(node.args)
    )


def _of_power(node: Any, slope: Any, x: Basic) -> Expr:
    base, exponent = node.args
    if exponent == 2 and isinstance(base, sympy.Abs):  # it is smooth at 0, though |z| is not
        return product(S(2), _along(base.args[0], slope))
    lower = exponent - 1 if exponent.is_Rational else terms.plus(exponent, S.NegativeOne)
    by_base = product(exponent, raised(base, lower) if lower != 0 else S.One, slope(base))
    return total((by_base, product(node, built(sympy.log, base), slope(exponent))))


def _along(z: Expr, slope: Any) -> Expr:
    """|z| times the derivative of |z|."""
    return built(sympy.re, product(built(sympy.conjugate, z), slope(z)))


def _of_sum(node: Any, slope: Any, x: Basic) -> Expr | None:
    """A finite sum is differentiated term by term."""
    if x in leaves(node.args[1]) or not terms.kinds(node.args[1]).isdisjoint(_ENDLESS):
        return None
    return with_args(node, (slope(node.args[0]), *node.args[1:]))


def _of_integral(node: Any, slope: Any, x: Basic) -> Expr | None:
    """Leibniz's rule, for a smooth integrand."""
    body, (t, lower, upper) = node.args[0], node.args[1]
    inside = S.Zero if t == x or x not in leaves(body) else with_args(node, (slope(body), node.args[1]))
    if len(node.args) > 2 or (inside != 0 and not _is_smooth(body)):
        return None
    ends = (product(S(side), At.of(body, {t: end}), slope(end)) for side, end in ((1, upper), (-1, lower)))
    return total((inside, *ends))


def _is_smooth(body: Expr) -> bool:
    records = (record_of(kind) for kind in terms.kinds(body))
    return sympy.Piecewise not in terms.kinds(body) and all(
        r.regularity is Regularity.SMOOTH for r in records if r
    )


def _of_substitution(node: Any, slope: Any, x: Basic) -> Expr:
    body, variables, values = node.args
    parts = [] if x in variables else [(slope(body), S.One)]
    parts += [
        (differentiated(body, t), slope(v)) for t, v in zip(variables, values, strict=True) if x in leaves(v)
    ]
    return total(
        product(with_args(node, (inner, variables, values)), outer) for inner, outer in parts if inner != 0
    )


def _of_cases(node: Any, slope: Any, x: Basic) -> Expr | None:
    if any(x in leaves(pair.args[1]) for pair in node.args):
        return None
    return with_args(node, [with_args(pair, (slope(pair.args[0]), pair.args[1])) for pair in node.args])


def _of_unknown(node: Any, slope: Any, x: Basic) -> Expr:
    name, orders, *arguments = node.args
    higher = ([order + int(i == place) for i, order in enumerate(orders)] for place in range(len(orders)))
    return total(
        product(Partial(name, sympy.Tuple(*new), *arguments), slope(argument))
        for new, argument in zip(higher, arguments, strict=True)
    )


def _of_function(node: Any, slope: Any, x: Basic) -> Expr | None:
    parts = []
    kind: Any = type(node)
    for place, argument in enumerate(node.args):
        if x in leaves(argument):
            if (known := _partial(kind, len(node.args), place)) is None:
                return None
            parts.append(
                product(
                    terms.mapped(known[1], dict(zip(known[0], node.args, strict=True)).get), slope(argument)
                )
            )
    return total(parts)


@cache
def _partial(kind: Any, count: int, place: int) -> tuple[list[Dummy], Expr] | None:
    """Stand-ins for a smooth function's arguments, and SymPy's derivative by one of them."""
    if (
        (record := record_of(kind)) is None
        or record.regularity is not Regularity.SMOOTH
        or kind is sympy.hyper
    ):
        return None
    arguments = [Dummy() for _ in range(count)]
    found = kind(*arguments).diff(arguments[place])
    return None if found.has(sympy.Derivative, sympy.meijerg) else (arguments, found)


_ENDLESS = (type(S.Infinity), type(S.NegativeInfinity))
_RULES: dict[type, Any] = {
    sympy.Add: lambda node, slope, x: total(map(slope, node.args)),
    sympy.Mul: _of_product,
    sympy.Pow: _of_power,
    sympy.Abs: lambda node, slope, x: terms.over(_along(node.args[0], slope), node),
    **dict.fromkeys(
        (sympy.re, sympy.im, sympy.conjugate), lambda node, slope, x: with_args(node, [slope(node.args[0])])
    ),
    sympy.Sum: _of_sum,
    sympy.Integral: _of_integral,
    sympy.Piecewise: _of_cases,
    At: _of_substitution,
    Partial: _of_unknown,
}
