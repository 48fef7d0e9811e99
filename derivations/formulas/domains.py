"""Where each function is real and finite, and where it may stop being smooth."""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from typing import Any

from sympy import And, Basic, Eq, Expr, Ge, Gt, Le, Lt, Ne, Or, S, cos, floor, pi, preorder_traversal, sin
from sympy.core.relational import Relational

_ENTIRE = frozenset("Add Mul exp sin cos sinc atan sinh cosh tanh sech asinh erf erfc erfi Si Shi".split())
_KINKED = frozenset("Abs Min Max".split())
_JUMPING = frozenset("sign Heaviside floor ceiling frac Mod Piecewise KroneckerDelta acot atan2".split())
_TOTAL = _ENTIRE | _KINKED | _JUMPING - {"Mod", "atan2"} | {"OrderStatistic", "re", "im", "conjugate"}


def is_whole(x: Expr) -> Basic:
    """The condition that x is an integer."""
    return S(x.is_integer) if x.is_integer is not None else Eq(floor(x), x, evaluate=False)


def _compare(kind: type[Relational]) -> Callable[..., Basic]:
    """A relation that SymPy decides only between plain numbers: its attempts on the rest are slow."""
    return lambda a, b=S.Zero: kind(a, b, evaluate=bool(S(a).is_Rational and S(b).is_Rational))


equal, unequal, above, at_least, below, at_most = map(_compare, (Eq, Ne, Gt, Ge, Lt, Le))


def _power(base: Expr, exponent: Expr) -> Basic:
    if exponent.is_integer:
        return S.true if exponent.is_nonnegative else Or(unequal(base), at_least(exponent))
    if exponent.is_Rational:
        return at_least(base) if exponent > 0 else above(base)
    return Or(above(base), And(equal(base), at_least(exponent)), And(below(base), is_whole(exponent)))


def _off_poles(x: Expr) -> Basic:
    return Or(above(x), ~is_whole(x))


# The function is defined exactly where this holds.
_EXACTLY: dict[str, Callable[..., Basic]] = {
    "Pow": _power,
    **dict.fromkeys(("log", "Ci", "Chi"), above),
    **dict.fromkeys(("tan", "sec"), lambda x: unequal(cos(x))),
    **dict.fromkeys(("cot", "csc"), lambda x: unequal(sin(x))),
    **dict.fromkeys(("coth", "csch", "Ei"), unequal),
    **dict.fromkeys(("asin", "acos"), lambda x: And(at_least(x, -1), at_most(x, 1))),
    **dict.fromkeys(("atanh", "erfinv"), lambda x: And(above(x, -1), below(x, 1))),
    **dict.fromkeys(("asec", "acsc"), lambda x: at_least(x**2, 1)),
    **dict.fromkeys(("gamma", "digamma"), _off_poles),
    "acoth": lambda x: above(x**2, 1),
    "acosh": lambda x: at_least(x, 1),
    "erfcinv": lambda x: And(above(x), below(x, 2)),
    "atan2": lambda y, x: Or(unequal(y), unequal(x)),
    "Mod": lambda x, period: unequal(period),
    "factorial": lambda n: _off_poles(n + 1),
    "binomial": lambda n, k: Or(is_whole(k), _off_poles(n + 1)),
}
# The function is defined at least where this holds.
_AT_LEAST: dict[str, Callable[..., Basic]] = {
    **dict.fromkeys(("beta", "loggamma"), lambda *xs: And(*map(above, xs))),
    **dict.fromkeys(("besselk", "bessely", "expint", "polygamma"), lambda order, x: above(x)),
    **dict.fromkeys(("besselj", "besseli"), lambda n, x: Or(is_whole(n), above(x))),
    **dict.fromkeys(("RisingFactorial", "FallingFactorial"), lambda x, k: And(is_whole(k), at_least(k))),
    **dict.fromkeys(
        ("harmonic", "catalan", "factorial2", "subfactorial"), lambda n, *_: And(is_whole(n), at_least(n))
    ),
    **dict.fromkeys(("fibonacci", "lucas"), lambda n, *_: is_whole(n)),
    "lowergamma": lambda a, x: And(above(a), at_least(x)),
    "uppergamma": lambda a, x: Or(above(x), And(above(a), at_least(x))),
    "betainc": lambda a, b, x, y: And(above(a), above(b), *(c for t in (x, y) for c in (t >= 0, t <= 1))),
    "zeta": lambda s, shift=S.One: And(unequal(s, 1), above(shift)),
    "polylog": lambda s, x: Or(below(x, 1), And(equal(x, 1), above(s, 1))),
    "LambertW": lambda x, branch=S.Zero: And(equal(branch), at_least(x, -1 / S.Exp1)),
    **dict.fromkeys(("elliptic_k", "elliptic_e"), lambda *xs: below(xs[-1], 1)),
}


def domain_of(function: type, arguments: list[Any]) -> tuple[Basic, bool]:
    """A condition under which the function is defined at these arguments, and whether it is also needed."""
    kind = function.__name__
    if kind in _TOTAL:
        return S.true, True
    if kind in _EXACTLY:
        return _EXACTLY[kind](*arguments), True
    return (_AT_LEAST[kind](*arguments) if kind in _AT_LEAST else S.false), False


def _kinds(expression: Basic) -> set[str]:
    return {type(node).__name__ for node in preorder_traversal(expression)}


def is_continuous(expression: Basic) -> bool:
    """Whether it holds no function that jumps."""
    return not _kinds(expression) & _JUMPING


def is_smooth(expression: Basic) -> bool:
    """Whether it holds no function that jumps or has a corner."""
    return not _kinds(expression) & (_JUMPING | _KINKED | {"OrderStatistic"})


@lru_cache(maxsize=4096)
def kinks(node: Any) -> tuple[Expr, ...]:
    """Expressions away from whose zeros the formula is smooth, if it is defined. Inner ones come first."""
    kind, arguments = type(node).__name__, node.args
    found = [kink for part in arguments for kink in kinks(part)]
    if node.is_Relational:
        found.append(node.lhs - node.rhs)
    elif node.is_Pow:
        found += [] if node.exp.is_integer and node.exp.is_nonnegative else [node.base]
    elif kind in ("Min", "Max", "KroneckerDelta", "OrderStatistic"):
        found += [a - b for a, b in combinations(arguments[kind == "OrderStatistic" :], 2)]
    elif kind in ("floor", "ceiling", "frac", "Mod"):
        found.append(sin(pi * arguments[0] / (arguments[1] if kind == "Mod" else 1)))
    elif kind in ("asin", "acos", "atanh", "acosh", "erfinv", "asec", "acsc", "acoth"):
        found += [arguments[0] - 1, arguments[0] + 1]
    elif kind in ("tan", "sec", "cot", "csc"):
        found.append((cos if kind in ("tan", "sec") else sin)(arguments[0]))
    elif kind == "LambertW":
        found.append(arguments[0] + 1 / S.Exp1)
    elif kind in ("polylog", "elliptic_k", "elliptic_e", "betainc"):
        found += [arguments[-1] - 1, *arguments[2:]]
    elif kind in ("Heaviside", "atan2"):
        found.append(arguments[0])
    elif kind in ("besselj", "besseli") and arguments[0].is_integer:
        pass
    elif node.is_Function and isinstance(node, Expr) and kind not in _ENTIRE | {"Piecewise"}:
        found.append(arguments[-1])
    return tuple(dict.fromkeys(kink for kink in found if kink.free_symbols))
