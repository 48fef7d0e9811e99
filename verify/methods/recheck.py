"""A second evaluation of a witness, by SymPy and mpmath, which share no arithmetic with the first."""

from typing import Any

from flint import acb, arb, ctx, fmpq
from sympy import Add, Basic, Derivative, Expr, Limit, Mul, PoleError, Product, S, Sum, Symbol

from workings.derivations.decimals import exact
from workings.verify.methods.arithmetic import Undefined, Value, ball
from workings.verify.methods.cases import substituted
from workings.verify.methods.domains import equal
from workings.verify.methods.evaluation import outermost
from workings.verify.methods.goal import Goal, Outcome, Trial, symbolic

_DIGITS = 30


def confirms(goal: Goal, failure: Trial) -> bool:
    """Whether the goal fails again at four times the precision, and SymPy finds the same two values."""
    if not goal.is_costly and goal.trial(failure.point, 4 * failure.bits).outcome != Outcome.FAILS:
        return False
    point = symbolic(failure.point)
    if goal.statement.has(Limit) and not _limits_agree(goal.statement, failure):
        return False
    if goal.is_costly or goal.statement.has(Derivative) or any(abs(x) > 10**4 for x in point.values()):
        # SymPy's quadrature misses peaks, and its exact powers of large numbers never end.
        return _again(goal, failure)
    if not goal.statement.is_Relational:
        return _substituted(goal.statement, point, lenient=True) is not S.true
    return all(
        _agrees(side, point, x)
        for side, x in zip(goal.statement.args, (failure.left, failure.right), strict=True)
    )


def _limits_agree(statement: Basic, failure: Trial) -> bool:
    """A function may turn beyond any place at which it is sampled, so SymPy must find the same limits."""
    for limit in statement.atoms(Limit):
        try:
            found = substituted(exact(limit), symbolic(failure.point)).doit()
        except (NotImplementedError, ValueError, TypeError, PoleError):
            return False
        if found.has(Limit) or Goal(equal(limit, found)).trial(failure.point).outcome != Outcome.HOLDS:
            return False
    return True


def _again(goal: Goal, failure: Trial) -> bool:
    with ctx.workprec(2 * failure.bits):
        return goal.compare(failure.point, 2 * failure.bits).outcome == Outcome.FAILS


def _agrees(side: Expr, point: dict[Symbol, Expr], value: Value) -> bool:
    try:
        number = _substituted(side, point, lenient=bool(side.has(S.ImaginaryUnit)))
    except Undefined:
        return value is None
    if value is None or isinstance(value, float):
        return bool(value is not None and number == value * S.Infinity)
    if isinstance(value, fmpq) and number.is_Rational:
        return bool(value == fmpq(number.p, number.q))
    parts = number.evalf(_DIGITS, maxn=5000).as_real_imag()
    if not all(part.is_Number and part.is_finite for part in parts):
        return False
    with ctx.workprec(4 * _DIGITS):
        second = acb(*(arb(str(part).replace("0.e", "0e")) for part in parts))
        return not abs(second - ball(value)) > abs(second) * 1e-20 + 1e-100


def _substituted(node: Any, point: dict[Symbol, Expr], lenient: bool) -> Basic:
    """The exact value, built from the inside out so that no undefined part can cancel."""
    if node is S.NaN:
        raise Undefined
    if not node.args:
        return point.get(node, exact(node))
    if isinstance(node, Sum | Product):
        body, (index, *ends) = outermost(node)
        lower, upper = (_substituted(end, point, lenient) for end in ends)
        terms = [_substituted(body, {**point, index: S(k)}, lenient) for k in range(lower, upper + 1)]
        return Add(*terms) if isinstance(node, Sum) else Mul(*terms)
    if node.is_Piecewise:
        for branch, case in node.args:
            if _substituted(case, point, lenient) is S.true:
                return _substituted(branch, point, lenient)
        raise Undefined
    try:
        value = node.func(*(_substituted(part, point, lenient) for part in node.args))
    except (ZeroDivisionError, TypeError, ValueError):
        raise Undefined from None
    if isinstance(value, Expr) and not (lenient and value.is_finite):
        endless = value.is_infinite and not node.has(S.Infinity, S.NegativeInfinity)
        if (
            value is S.NaN
            or endless
            or (not (node.is_Add or node.is_Mul) and value.is_extended_real is False)
        ):
            raise Undefined
    return value
