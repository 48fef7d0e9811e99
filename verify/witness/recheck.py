"""A second evaluation of a witness, by SymPy and mpmath, which share no arithmetic with the first."""

from contextlib import suppress

from flint import acb, arb, ctx, fmpq
from sympy import Basic, Derivative, Expr, Limit, Pow, S, Symbol

from workings.derivations.formulas.balls import Undefined, Unknown, Value, ball
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.relations import equal
from workings.verify.algebra.exact_values import at_point
from workings.verify.algebra.substitution import SYMPY_ERRORS, substituted
from workings.verify.goal import Goal, Outcome, Trial, symbolic

_DIGITS = 30


def confirms(goal: Goal, failure: Trial) -> bool:
    """Whether the goal fails again at four times the precision, and SymPy finds the same two values."""
    if not goal.is_costly and goal.trial(failure.point, 4 * failure.bits).outcome != Outcome.FAILS:
        return False
    point = symbolic(failure.point)
    if goal.statement.has(Limit) and not _limits_agree(goal.statement, failure):
        return False
    if goal.is_costly or goal.statement.has(Derivative) or _is_vast(goal.statement, point):
        # SymPy's quadrature misses peaks, and its exact powers of large numbers never end.
        return _again(goal, failure)
    if not goal.statement.is_Relational:
        return at_point(goal.statement, point, lenient=True) is not S.true
    return all(
        _agrees(side, point, x)
        for side, x in zip(goal.statement.args, (failure.left, failure.right), strict=True)
    )


def _is_vast(statement: Basic, point: dict[Symbol, Expr]) -> bool:
    exponents = (power.exp for power in statement.atoms(Pow) if power.exp.is_number)
    return any(abs(x) > 10**4 for x in (*point.values(), *exponents))


def _limits_agree(statement: Basic, failure: Trial) -> bool:
    """A function may turn beyond any place at which it is sampled, so SymPy must find the same limits."""
    for limit in statement.atoms(Limit):
        for side in str(limit.args[3]):  # each alone, since SymPy raises where the two differ
            one = Limit(*limit.args[:3], side)
            try:
                found = substituted(exact(one), symbolic(failure.point)).doit()
            except SYMPY_ERRORS:
                return False
            outcome = None if found.has(Limit) else Goal(equal(one, found)).trial(failure.point).outcome
            if outcome != Outcome.HOLDS:
                return False
    return True


def _again(goal: Goal, failure: Trial) -> bool:
    with ctx.workprec(2 * failure.bits), suppress(Unknown):
        return goal.compare(failure.point, 2 * failure.bits).outcome == Outcome.FAILS
    return not goal.is_costly and goal.exactly(failure.point).outcome == Outcome.FAILS


def _agrees(side: Expr, point: dict[Symbol, Expr], value: Value) -> bool:
    try:
        number = at_point(side, point, lenient=bool(side.has(S.ImaginaryUnit)))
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
