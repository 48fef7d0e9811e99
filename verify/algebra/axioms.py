"""True statements about functions that z3 lacks. The rich ones are nonlinear, and slow it down."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from sympy import (
    Add,
    And,
    Basic,
    Expr,
    Implies,
    Mul,
    Pow,
    S,
    cos,
    exp,
    expand,
    expand_trig,
    gamma,
    pi,
    rf,
    sin,
)

from workings.derivations.formulas.relations import above, at_least, at_most, below, equal, unequal

_MOST_PAIRS = 30
_HIGHEST_POWER = 12


def _when(*conditions_and_law: Basic) -> Basic:
    *conditions, law = conditions_and_law
    return Implies(And(*conditions, evaluate=False) if len(conditions) > 1 else conditions[0], law)


def _same_order(a: Expr, b: Expr, x: Expr, y: Expr) -> Basic:
    """a is below, at or above b as x is below, at or above y."""
    return And(*(_when(order(x, y), order(a, b)) for order in (below, equal, above)))


def _times(*factors: Expr) -> Expr:
    """A product that SymPy leaves alone, since merging its factors would undo the law."""
    return Mul(*factors, evaluate=False)


def _raised(base: Expr, count: int) -> Expr:
    return base if count == 1 else Pow(base, count, evaluate=False)


def of(f: Any, rich: bool) -> Iterator[Basic]:
    """Laws of one value of a function."""
    kind, x = type(f).__name__, f.args[0] if f.args else S.Zero
    if f.is_Pow and f.exp.is_Rational and f.exp.q <= _HIGHEST_POWER and abs(f.exp.p) <= 64:
        root = Pow(x, S.One / f.exp.q, evaluate=False)
        if f.exp.p == 1:
            yield _when(at_least(x), And(at_least(f), equal(_raised(f, f.exp.q), x)))
        else:
            yield equal(f, _raised(root, f.exp.p))
    elif f.is_Pow or kind == "exp" or f is S.Exp1:
        base, exponent = f.as_base_exp()
        yield from _of_power(f, base, exponent, rich)
    elif kind == "floor":
        top, bottom = x.as_numer_denom()
        low, high = _times(bottom, f), _times(bottom, f) + bottom
        yield _when(above(bottom), And(at_most(low, top), below(top, high)))
        yield _when(below(bottom), And(at_least(low, top), above(top, high)))
    elif kind == "log":
        yield _when(above(x), _same_order(f, S.Zero, x, S.One))
        yield _when(above(x), unequal(x, 1), below(f, x - 1))
        if rich:
            yield _when(above(x), unequal(x, 1), above(_times(x, f), x - 1))
    elif kind in ("sin", "cos"):
        yield from _of_wave(f, x, rich)
    elif kind in ("atan", "erf"):
        end = pi / 2 if kind == "atan" else S.One
        yield And(above(f, -end), below(f, end), _same_order(f, S.Zero, x, S.Zero))
    elif kind == "asin":
        inside = And(at_least(f, -pi / 2), at_most(f, pi / 2), _same_order(f, S.Zero, x, S.Zero))
        yield _when(at_least(x, -1), at_most(x, 1), inside)
    else:
        yield from _of_counting(f, kind, x, rich)


def _of_counting(f: Any, kind: str, x: Expr, rich: bool) -> Iterator[Basic]:
    if kind == "gamma":
        yield _when(above(x), at_least(f, 1) if x.is_integer else above(f))
        shift, rest = x.as_coeff_Add()
        if shift.is_Integer and 1 < shift <= _HIGHEST_POWER:
            yield _when(above(rest + 1), equal(f, _times(rf(rest + 1, shift - 1), gamma(rest + 1))))
    elif kind == "binomial":
        k = f.args[1]
        quotient = equal(_times(f, gamma(k + 1), gamma(x - k + 1)), gamma(x + 1))
        yield _when(at_least(k), at_least(x, k), quotient if rich else above(f))


def _of_power(f: Expr, base: Expr, exponent: Expr, rich: bool) -> Iterator[Basic]:
    yield _when(above(base), above(f))
    yield _when(equal(base, 1), equal(f, 1))
    yield _when(equal(exponent), equal(f, 1))
    yield _when(equal(base), above(exponent), equal(f))
    if base is S.Exp1:
        yield _when(unequal(exponent), above(f, 1 + exponent))
        yield _when(below(exponent), below(f, 1))
    else:
        yield _when(above(base, 1), _same_order(f, S.One, exponent, S.Zero))
        yield _when(above(base), below(base, 1), _same_order(S.One, f, exponent, S.Zero))
    if exponent.is_integer:
        yield _when(unequal(base), unequal(f))
        yield _when(equal(base, -1), equal(_raised(f, 2), 1))
        if exponent.is_even:
            yield at_least(f)
    terms = [term.as_coeff_Mul() for term in Add.make_args(expand(exponent))]
    if (len(terms) > 1 or terms[0][0].p != 1) and all(abs(c.p) <= _HIGHEST_POWER for c, _ in terms):
        parts = [
            _raised(Pow(base, rest / c.q) if base is not S.Exp1 else exp(rest / c.q), c.p)
            for c, rest in terms
        ]
        whole = all(c.q == 1 and rest.is_integer for c, rest in terms)
        yield _when(unequal(base) if whole else above(base), equal(f, _times(*parts)))
    if rich and base is S.Exp1:
        yield at_most(_times(f, 1 - exponent), 1)
    elif rich:  # Bernoulli's inequality
        line = 1 + exponent * (base - 1)
        yield _when(above(base), at_least(exponent, 1), at_least(f, line))
        yield _when(above(base), at_least(exponent), at_most(exponent, 1), at_most(f, line))


def _of_wave(f: Expr, x: Expr, rich: bool) -> Iterator[Basic]:
    yield And(at_least(f, -1), at_most(f, 1))
    sine, cosine = sin(x, evaluate=False), cos(x, evaluate=False)
    if f == sine:
        yield _when(above(x, -pi), below(x, pi), _same_order(f, S.Zero, x, S.Zero))
        yield _when(above(x, pi), below(x, 2 * pi), below(f))
        yield _same_order(x, f, x, S.Zero)
    else:
        yield _when(above(x, -pi), below(x, pi), above(f, -1))
        yield _when(above(x, -2 * pi), below(x, 2 * pi), unequal(x), below(f, 1))
        yield _when(above(x, -pi / 2), below(x, pi / 2), above(f))
        yield _when(above(x, pi / 2), below(x, 3 * pi / 2), below(f))
        yield _when(above(x, 3 * pi / 2), below(x, 5 * pi / 2), above(f))
    if rich:
        yield equal(Add(_raised(sine, 2), _raised(cosine, 2), evaluate=False), 1)
        if all(abs(term.as_coeff_Mul()[0]) <= 4 for term in Add.make_args(x)) and expand_trig(f) != f:
            yield equal(f, expand_trig(f))


def between(unknowns: list[Any]) -> Iterator[Basic]:
    """Laws that tie two values together: a function is monotone, or two powers share a root."""
    values = [f for f in unknowns if not f.is_Symbol and f is not pi]
    found = (law for f, g in combinations(values, 2) for law in _of_pair(f, g))
    return (law for law, _ in zip(found, range(_MOST_PAIRS), strict=False))


def _of_pair(f: Any, g: Any) -> Iterator[Basic]:
    kinds = {type(f).__name__, type(g).__name__}
    if kinds <= {"exp", "Pow", "Exp1"}:
        (a, x), (b, y) = f.as_base_exp(), g.as_base_exp()
        if x.is_Rational and y.is_Rational and S.Exp1 not in (a, b):
            return
        if a == b and (ratio := x / y).is_Rational and ratio.p * ratio.q > 0:
            if max(ratio.p, ratio.q) <= _HIGHEST_POWER:
                yield _when(above(a), equal(_raised(f, ratio.q), _raised(g, ratio.p)))
        elif a == b:
            yield _when(above(a, 1) if a is not S.Exp1 else S.true, _same_order(f, g, x, y))
            if a is not S.Exp1:
                yield _when(above(a), below(a, 1), _same_order(g, f, x, y))
        elif x == y:
            yield _when(at_least(a), at_least(b), above(x), _same_order(f, g, a, b))
    elif kinds in ({"log"}, {"atan"}, {"erf"}):
        law = _same_order(f, g, f.args[0], g.args[0])
        yield _when(above(f.args[0]), above(g.args[0]), law) if kinds == {"log"} else law
    elif kinds in ({"log", "exp"}, {"log", "Exp1"}):
        logarithm, power = (f, g) if type(f).__name__ == "log" else (g, f)
        x = logarithm.args[0]
        yield _when(above(x), _same_order(logarithm, power.as_base_exp()[1], x, power))
