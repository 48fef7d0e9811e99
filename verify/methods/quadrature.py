"""Enclosures of integrals, by Arb's rigorous quadrature."""

import math
from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from operator import add, mul
from typing import TYPE_CHECKING, Any

from flint import acb, arb, ctx, fmpq
from sympy import Basic, I, Symbol

from workings.derivations.decimals import exact
from workings.verify.methods.arithmetic import Undefined, Unknown, Unreachable, Value, ball, settled, sign
from workings.verify.methods.arithmetic import subtract as minus
from workings.verify.methods.domains import is_smooth

if TYPE_CHECKING:
    from workings.verify.methods.evaluation import Evaluator

# f(z, analytic): with the flag set, it must not be finite unless f is holomorphic on the ball z.
Integrand = Callable[[Any, bool], Any]

_NAN = acb(arb.nan(), arb.nan())
_EVALUATIONS = 12_000
_REACH = 240  # an improper integral is followed out to exp(240), and to within exp(-240) of an end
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


def integral(body: Basic, x: Symbol, lower: Value, upper: Value, outer: "Evaluator") -> tuple[Value, bool]:
    """The integral, and whether the far ends of an improper one were only estimated."""
    if isinstance(lower, fmpq | float) and lower == upper:
        return fmpq(0), False
    if sign(minus(upper, lower)) < 0:
        area, estimated = integral(body, x, upper, lower, outer)
        return -area, estimated
    goal = min(ctx.prec // 3, 200)
    with ctx.workprec(ctx.prec + 400):  # room to tell an end from a point exp(-240) beside it
        integrand = _compiled(body, x, outer)
        proper = not any(isinstance(end, float) for end in (lower, upper))
        if proper and all(integrand(acb(ball(end)), False).is_finite() for end in (lower, upper)):
            area = _enclosed(integrand, [ball(lower), ball(upper)], goal)
            if area.is_finite():
                return _real(area), False
        if proper:
            middle = (ball(lower) + ball(upper)) / 2
            half = (middle - ball(lower)).log()
            halves = [(ball(lower), 1, half), (ball(upper), -1, half)]
        elif lower == -math.inf and upper == math.inf:
            halves = [(arb(0), 1, None), (arb(0), -1, None)]
        else:
            halves = [(ball(lower), 1, None) if upper == math.inf else (ball(upper), -1, None)]
        return _real(sum(_improper(integrand, *half, goal) for half in halves)), True


def _real(area: Any) -> Value:
    if not area.is_finite():
        raise Unreachable
    return settled(area.real if area.imag.contains(0) else area)


def _enclosed(integrand: Integrand, ends: list[Any], goal: int) -> Any:
    """Arb stops at an absolute or a relative error. The first is set from a rough size of the integral."""
    samples = [
        integrand(acb(a + (b - a) * share), False).abs_lower() * (b - a).abs_lower()
        for a, b in pairwise(ends)
        for share in (0.013, 0.23, 0.51, 0.79, 0.987)
    ]
    size = max((sample for sample in samples if sample.is_finite()), default=arb(0))
    relative = arb(2) ** -goal
    absolute = relative * (size if size > 1e-60 else arb(1e-60))
    total = acb(0)
    for a, b in pairwise(ends):
        total += acb.integral(
            integrand, a, b, rel_tol=relative, abs_tol=absolute, eval_limit=_EVALUATIONS, use_heap=True
        )
        if not total.is_finite():
            break
    return total


def _improper(integrand: Integrand, end: Any, way: int, stop: Any, goal: int) -> Any:
    """The integral away from one end, in the logarithm of the distance from it."""

    def stretched(u: Any, analytic: bool) -> Any:
        distance = u.exp()
        return integrand(end + way * distance, analytic) * distance

    def tail(direction: int) -> tuple[int, Any]:
        """Where to stop, and what lies beyond, from the decay of the integrand there."""
        places = [_REACH // 16, _REACH // 8, _REACH // 4, _REACH // 2, _REACH]
        sizes = [
            max(stretched(acb(direction * (u + shift)), False).abs_upper() for shift in (0, 0.3, 0.7))
            for u in places
        ]
        while len(sizes) > 2 and not sizes[-1].is_finite():  # the end itself is known only to a ball
            del sizes[-1], places[-1]
        if not (sizes[-1].is_finite() and sizes[-1] <= sizes[-2] * 1e-4):
            raise Unreachable
        return places[-1], sizes[-1] * 100

    near, error = tail(-1)
    if stop is None:
        far, beyond = tail(1)
        ends, error = [arb(-near), arb(-3), arb(3), arb(far)], error + beyond
    elif stop > 4 - near:
        ends = [arb(-near), stop - 3, stop]
    else:
        raise Unreachable
    return _enclosed(stretched, ends, goal) + arb(0, error)


def _compiled(node: Any, x: Symbol, outer: "Evaluator") -> Integrand:
    """The formula as a function of a complex ball. It is finite on the real line only where it is real."""
    if node == x:
        return lambda z, analytic: z
    if x not in node.free_symbols:
        constant = acb(ball(outer.value(node)))
        return lambda z, analytic: constant
    kind = type(node).__name__
    if kind == "Piecewise":
        return _piecewise(node, x, outer)
    if kind == "Derivative" and is_smooth(node.expr):
        return _compiled(exact(node).doit(), x, outer)
    if kind not in {"Add", "Mul", "Pow", "Min", "Max", "Heaviside", *_MEROMORPHIC, *_FLAGGED, *_CUT}:
        raise Unreachable
    parts = [_compiled(part, x, outer) for part in node.args]
    first, last = parts[0], parts[-1]
    if kind in ("Add", "Mul"):
        combine = add if kind == "Add" else mul
        return lambda z, analytic: reduce(combine, [part(z, analytic) for part in parts])
    if kind == "Pow":
        return _power(first, last, None if x in node.exp.free_symbols else outer.value(node.exp))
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


def _piecewise(node: Any, x: Symbol, outer: "Evaluator") -> Integrand:
    branches = [(_compiled(branch, x, outer), _condition(case, x, outer)) for branch, case in node.args]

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


def _condition(node: Any, x: Symbol, outer: "Evaluator") -> Callable[[Any, bool], bool | None]:
    if x not in node.free_symbols:
        try:
            truth = outer.holds(node)
        except (Undefined, Unknown):
            raise Unreachable from None
        return lambda z, analytic: truth
    if node.is_Relational:
        left, right = (_compiled(side, x, outer) for side in node.args)

        def compare(z: Any, analytic: bool) -> bool | None:
            gap = (left(z, analytic) - right(z, analytic)).real
            side = ">" if gap > 0 else "<" if gap < 0 else None
            return side and (side in node.rel_op or node.rel_op == "!=")  # type: ignore[return-value]

        return compare
    if (decisive := {"And": False, "Or": True}.get(type(node).__name__)) is None:
        raise Unreachable
    parts = [_condition(part, x, outer) for part in node.args]

    def connect(z: Any, analytic: bool) -> bool | None:
        truths = [part(z, analytic) for part in parts]
        return decisive if decisive in truths else None if None in truths else not decisive

    return connect
