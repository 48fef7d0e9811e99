"""Sums of floors, ceilings and remainders, split into pieces on which the summand is a polynomial."""

from dataclasses import dataclass
from math import lcm

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Mod,
    Poly,
    S,
    Sum,
    Symbol,
    bernoulli,
    cancel,
    ceiling,
    expand,
    floor,
    frac,
    together,
)

from workings.derivations.errors import Unsolved
from workings.derivations.steps import Step

MOST_PIECES = 60


@dataclass(frozen=True)
class SplitSum:
    """The closed form of a sum. It holds where the conditions do: each says that a divisor is positive."""

    value: Expr
    steps: tuple[Step, ...]
    conditions: tuple[Basic, ...]


def split_at_remainder(total: Sum) -> SplitSum:
    """Sum a polynomial in the index and in floors, ceilings or remainders of the index.

    Each term may hold one floor of (a*i + b)/r, for a number a and any b and r, or any floors whose
    divisors are numbers. The limits must be known integers. A sum that runs backwards is negated, as
    in SymPy. Raises `Unsolved` for any other sum.
    """
    splitter = _Splitter()
    value = _with_ceilings(splitter.closed(total))
    conditions = tuple(splitter.conditions)
    if len(total.limits) == 1 and len(splitter.cuts) == 1 and (pieces := splitter.cuts[0]) is not None:
        cut = Step("split the sum where the quotient changes", total, _with_ceilings(pieces), conditions)
        steps = cut, Step("add up each piece", cut.rhs, value, conditions)
        return SplitSum(value, steps, conditions)
    reason = "split the sum where the quotient changes, and add up each piece"
    return SplitSum(value, (Step(reason, total, value, conditions),), conditions)


class _Splitter:
    """One summation, with the conditions that it met and the cuts that it made."""

    def __init__(self) -> None:
        self.conditions: dict[Basic, None] = {}
        self.cuts: list[Expr | None] = []  # the pieces as sums, where their number is known

    def closed(self, total: Sum) -> Expr:
        summand = total.function
        for index, lower, upper in total.limits:
            if not (lower.is_integer and upper.is_integer):
                raise Unsolved(f"the limits {lower} and {upper} are not known to be integers")
            indices = {index: Dummy(index.name, integer=True)}
            summand = summand.xreplace(indices).replace(lambda e: isinstance(e, Sum), self.closed)
            summand = self.sum(summand, indices[index], lower, upper + 1)
            self.cuts = [cut and cut.xreplace({indices[index]: index}) for cut in self.cuts]
        return summand

    def sum(self, summand: Expr, i: Symbol, start: Expr, stop: Expr) -> Expr:
        """The sum over start <= i < stop."""
        summand = _with_floors(summand)
        floors = _floors_of(summand, i)
        if not floors:
            return _polynomial_sum(summand, i, start, stop)
        lines = [_line(each.args[0], i) for each in floors]
        if len(floors) == 1 and (line := lines[0]) and (abs(line[0]) == 1 or not line[2].is_Integer):
            return self.by_quotient(summand, floors.pop(), line, i, start, stop)
        divisors = [together(each.args[0]).as_numer_denom()[1] for each in floors]
        if all(divisor.is_Integer for divisor in divisors):
            return self.by_remainder(summand, lcm(*map(int, divisors)), i, start, stop)
        terms = Add.make_args(expand(summand))
        if len(floors) > 1 and all(len(_floors_of(term, i)) <= 1 for term in terms):
            return expand(Add(*(self.sum(term, i, start, stop) for term in terms)))
        raise Unsolved(f"the quotients in {summand} do not change at places that can be listed")

    def by_quotient(
        self, summand: Expr, quotient: Expr, line: tuple[Expr, Expr, Expr], i: Symbol, start: Expr, stop: Expr
    ) -> Expr:
        """Sum over the runs on which floor((a*i + b)/r) is constant."""
        a, b, r = line
        if r.is_negative:
            a, b, r = -a, -b, -r
        if not r.is_positive:
            self.conditions[r > 0] = None
        direction = 1 if a > 0 else -1
        first = _floor((a * start + b) / r)
        changes = cancel(abs(a) * (stop - start) / r)
        if not changes.is_integer:
            # A range that is a few terms off whole periods is those periods, less or plus the terms.
            for extra in () if r.is_number else (1, -1, 2, -2):
                if cancel(abs(a) * (stop - start + extra) / r).is_Integer:
                    self.cuts.append(None)
                    odd = range(-extra, 0) if extra > 0 else range(-extra)
                    terms = Add(*(_with_floors(summand.xreplace({i: start + k})) for k in odd))
                    periods = self.by_quotient(summand, quotient, line, i, start - extra, stop)
                    return expand(periods - terms if extra > 0 else periods + terms)
            changes = direction * (_floor((a * stop + b) / r) - first)

        def term(run: Expr) -> Expr:
            return summand.xreplace({quotient: first + direction * run})

        def begins(run: Expr) -> Expr:
            level = first + direction * run
            return -_floor((b - level * r) / a) if a > 0 else _floor(((level + 1) * r - b) / a) + 1

        if changes.is_Integer and 0 <= changes < MOST_PIECES:
            edges = [start, *(begins(run) for run in range(1, changes + 1)), stop]
            runs = [(term(run), edges[run], edges[run + 1]) for run in range(changes + 1)]
            self.cuts.append(Add(*(Sum(f, (i, lower, upper - 1)) for f, lower, upper in runs)))
            return expand(Add(*(_polynomial_sum(f, i, lower, upper) for f, lower, upper in runs)))
        # Sum as if the first run never ended, then mend the tail at each change of the quotient.
        self.cuts.append(None)
        run = Dummy("run", integer=True)
        mend = _polynomial_sum(term(run) - term(run - 1), i, begins(run), stop)
        if not all(together(each.args[0]).as_numer_denom()[1].is_Integer for each in _floors_of(mend, run)):
            raise Unsolved(f"the divisor {r} is not a whole number")
        return expand(_polynomial_sum(term(0), i, start, stop) + self.sum(mend, run, S.One, changes + 1))

    def by_remainder(self, summand: Expr, period: int, i: Symbol, start: Expr, stop: Expr) -> Expr:
        """Sum each class i = period*u + s apart: on it, every floor is a polynomial in u."""
        if period > MOST_PIECES:
            raise Unsolved(f"the sum splits into {period} pieces, and the limit is {MOST_PIECES}")
        self.cuts.append(None)
        u = Dummy("u", integer=True)
        classes = (
            _polynomial_sum(
                _with_floors(summand.xreplace({i: period * u + s})),
                u,
                _floor((start - s - 1) / period) + 1,
                _floor((stop - s - 1) / period) + 1,
            )
            for s in range(period)
        )
        return expand(Add(*classes))


def _polynomial_sum(summand: Expr, i: Symbol, start: Expr, stop: Expr) -> Expr:
    """Faulhaber's formula over start <= i < stop."""
    if summand.is_polynomial(i) is not True:
        raise Unsolved(f"{summand} is not a polynomial in the index")
    x = Dummy("x")
    antidifference = Add(*(c * bernoulli(k + 1, x) / (k + 1) for (k,), c in Poly(summand, i).terms()))
    return expand(antidifference.xreplace({x: stop}) - antidifference.xreplace({x: start}))


def _line(argument: Expr, i: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """(a, b, r) such that the argument is (a*i + b)/r for an integer a."""
    slope = cancel(argument.diff(i))
    a, r = slope.as_numer_denom()
    if slope.has(i) or slope == 0 or not a.is_Integer or argument.is_polynomial(i) is not True:
        return None
    return a, cancel(argument.xreplace({i: S.Zero}) * r), r


def _floors_of(expr: Expr, i: Symbol) -> set[Expr]:
    return {each for each in expr.atoms(floor) if each.has(i)}


def _floor(argument: Expr) -> Expr:
    """The floor with its whole terms taken out, so that equal quotients look the same."""
    terms = Add.make_args(expand(argument))
    return Add(*(t for t in terms if t.is_integer)) + floor(Add(*(t for t in terms if not t.is_integer)))


def _with_floors(expr: Expr) -> Expr:
    expr = expr.replace(Mod, lambda x, r: x - r * floor(x / r)).replace(frac, lambda x: x - floor(x))
    return expr.replace(ceiling, lambda x: -floor(-x)).replace(floor, _floor)


def _with_ceilings(expr: Expr) -> Expr:
    return expr.replace(floor, lambda x: -ceiling(-x) if x.could_extract_minus_sign() else floor(x))
