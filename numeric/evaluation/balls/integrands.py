"""A formula as a function of complex balls, which says where it is holomorphic, as Arb's quadrature needs."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import TYPE_CHECKING, Any

from flint import acb, arb, fmpq
from sympy import I, Symbol

from workings.derivations.formulas.balls import Undefined, Unknown, Unreachable, Value, ball
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.domains import is_smooth

if TYPE_CHECKING:
    from workings.numeric.evaluation.balls.evaluator import Evaluator

# f(z, analytic): with the flag set, it must not be finite unless f is holomorphic on z.
Integrand = Callable[[Any, bool], Any]

_NAN = acb(arb.nan(), arb.nan())
_INNER_EVALUATIONS = 60_000
_MEROMORPHIC = {
    **{n: n.lower() for n in "exp sin cos tan cot sec csc sinc sinh cosh tanh coth sech csch".split()},
    **{n: n.lower() for n in "erf erfc erfi gamma Si Shi".split()},
}
_FLAGGED = {"Abs": "real_abs", "sign": "real_sgn", "floor": "real_floor", "ceiling": "real_ceil"}
# Functions with a cut, each with a test that a ball is clear of it.
_CUT: dict[str, tuple[str, Callable[[Any], bool]]] = {
    **{n: (n, lambda z: abs(z.real) < 1) for n in ("asin", "acos", "atanh")},
    **{n: (n, lambda z: abs(z.imag) < 1 or not z.real.contains(0)) for n in ("atan", "asinh")},
    **{f"bessel{kind}": (f"bessel_{kind}", lambda z: z.real > 0) for kind in "ijky"},
    "acosh": ("acosh", lambda z: z.real > 1),
    "log": ("log", lambda z: z.real > 0),
    "uppergamma": ("gamma_upper", lambda z: z.real > 0),
    "lowergamma": ("gamma_lower", lambda z: z.real > 0),
    "expint": ("expint", lambda z: z.real > 0),
}


def compiled(node: Any, xs: tuple[Symbol, ...], outer: "Evaluator") -> Integrand:
    """The formula as a function of a ball for each of `xs`. On the real line it is finite only if real."""
    if node in xs:
        place = xs.index(node)
        return lambda z, analytic: z[place]
    if node.free_symbols.isdisjoint(xs):
        constant = acb(ball(outer.value(node)))
        return lambda z, analytic: constant
    kind = type(node).__name__
    if kind == "Piecewise":
        return _piecewise(node, xs, outer)
    if kind == "Integral":
        return _inner_integral(node, xs, outer)
    if kind == "Derivative" and is_smooth(node.expr):
        return compiled(exact(node).doit(), xs, outer)
    if kind not in {"Add", "Mul", "Pow", "Min", "Max", "Heaviside", *_MEROMORPHIC, *_FLAGGED, *_CUT}:
        raise Unreachable
    parts = [compiled(part, xs, outer) for part in node.args]
    first, last = parts[0], parts[-1]
    if kind in ("Add", "Mul"):
        combine = add if kind == "Add" else mul
        return lambda z, analytic: reduce(combine, [part(z, analytic) for part in parts])
    if kind == "Pow":
        return _power(first, last, outer.value(node.exp) if node.exp.free_symbols.isdisjoint(xs) else None)
    if kind in ("Min", "Max"):
        pick = getattr(acb, f"real_{kind.lower()}")
        return lambda z, analytic: reduce(lambda a, b: pick(a, b, analytic), [p(z, analytic) for p in parts])
    if kind == "Heaviside":
        return lambda z, analytic: first(z, analytic).real_heaviside(analytic)
    if kind in _FLAGGED:
        if node.has(I):
            raise Unreachable
        return lambda z, analytic: getattr(first(z, analytic), _FLAGGED[kind])(analytic)
    if kind in _MEROMORPHIC:
        method = getattr(acb, _MEROMORPHIC[kind])
        return lambda z, analytic: method(first(z, analytic))
    name, is_clear = _CUT[kind]

    def with_cut(z: Any, analytic: bool) -> Any:
        inner = last(z, analytic)
        return getattr(inner, name)(*(p(z, analytic) for p in parts[:-1])) if is_clear(inner) else _NAN

    return with_cut


def _power(base: Integrand, exponent: Integrand, constant: Value | None) -> Integrand:
    if isinstance(constant, fmpq) and constant.q == 1:
        return lambda z, analytic: base(z, analytic) ** constant.p

    def power(z: Any, analytic: bool) -> Any:
        inner, outer = base(z, analytic), exponent(z, analytic)
        if inner.real > 0:
            return inner**outer
        if analytic or not (outer.real > 0 and inner.real.contains(0) and inner.is_finite()):
            return _NAN
        return acb(arb(0, (inner.abs_upper() ** outer.real).abs_upper()))

    return power


def _inner_integral(node: Any, xs: tuple[Symbol, ...], outer: "Evaluator") -> Integrand:
    *deeper, (y, *ends) = node.limits
    if len(ends) != 2 or y in xs:
        raise Unreachable
    lower, upper = (compiled(end, xs, outer) for end in ends)
    body = compiled(node.func(node.function, *deeper) if deeper else node.function, (*xs, y), outer)
    spent, tolerance = 0, arb(2) ** -50
    strips = [acb(arb(fmpq(2 * i + 1, 16), fmpq(1, 16))) for i in range(8)]

    def inner(z: Any, analytic: bool) -> Any:
        if spent > _INNER_EVALUATIONS:  # python-flint lets no exception out of an integrand
            return _NAN
        start = lower(z, analytic)
        length = upper(z, analytic) - start

        def along(share: Any, holomorphic: bool) -> Any:
            nonlocal spent
            spent += 1
            return body((*z, start + length * share), analytic or holomorphic) * length

        if analytic or any(x.rad() > 1e-20 for x in z):  # Arb wants only a rough bound on a wide ball
            return sum(along(strip, False) for strip in strips) / len(strips)
        return acb.integral(along, 0, 1, rel_tol=tolerance, abs_tol=tolerance**2, eval_limit=2000)

    return inner


def _piecewise(node: Any, xs: tuple[Symbol, ...], outer: "Evaluator") -> Integrand:
    def of(branch: Any) -> Integrand:
        try:
            return compiled(branch, xs, outer)
        except Undefined:  # it may never be taken
            return lambda z, analytic: _NAN

    branches = [(of(branch), _condition(case, xs, outer)) for branch, case in node.args]

    def piecewise(z: Any, analytic: bool) -> Any:
        possible = []
        for branch, case in branches:
            if (truth := case(z, analytic)) is None and analytic:
                return _NAN
            if truth is not False:
                possible.append(branch(z, analytic))
            if truth:
                return reduce(acb.union, possible)
        return _NAN

    return piecewise


def _condition(node: Any, xs: tuple[Symbol, ...], outer: "Evaluator") -> Callable[[Any, bool], bool | None]:
    if node.free_symbols.isdisjoint(xs):
        try:
            truth = outer.holds(node)
        except (Undefined, Unknown):
            raise Unreachable from None
        return lambda z, analytic: truth
    if node.is_Relational:
        left, right = (compiled(side, xs, outer) for side in node.args)

        def compare(z: Any, analytic: bool) -> bool | None:
            gap = (left(z, analytic) - right(z, analytic)).real
            side = ">" if gap > 0 else "<" if gap < 0 else None
            return side and (side in node.rel_op or node.rel_op == "!=")  # type: ignore[return-value]

        return compare
    if (decisive := {"And": False, "Or": True}.get(type(node).__name__)) is None:
        raise Unreachable
    parts = [_condition(part, xs, outer) for part in node.args]

    def connect(z: Any, analytic: bool) -> bool | None:
        truths = [part(z, analytic) for part in parts]
        return decisive if decisive in truths else None if None in truths else not decisive

    return connect
