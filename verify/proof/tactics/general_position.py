"""A sample point at which a rule is worked out, and the signs on which its answer rests."""

from itertools import islice

from sympy import Expr, Mul, Rational, S, Symbol, log

from workings.derivations.calculus.factoring import factored
from workings.derivations.calculus.parameter_cases import general_position
from workings.derivations.calculus.place import EPSILON, Place, singular
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.relations import equal
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.verify.algebra.facts import Facts
from workings.verify.goal import Goal, symbolic
from workings.verify.witness.points import Domain


class _Wary(Place):
    """A proof must also hold where a coefficient happens to vanish, so each that does not is watched."""

    def watch_singular(self, expression: Expr) -> None:
        """A divisor such as m − n matters even if it has dropped out of the final value."""
        for part in singular(expression):
            self.watch(part)

    def peek(self, expression: Expr) -> int | None:
        sign = super().peek(expression)
        if sign == 0 and expression != 0:
            value = enclosure(expression, {s: Rational(str(x)) for s, x in self.point.items()}, 2**14)
            if value is not None and abs(value) > 0:
                raise Unsolved(f"{expression} is too small for the place to tell from zero")
        return sign

    def vanishes(self, expression: Expr) -> bool:
        if not (zero := super().vanishes(expression)) and expression.free_symbols <= self.parameters:
            self.watch(expression)
        return zero


def sample(symbols: set[Symbol], facts: Facts) -> Place:
    """A place in general position at which the facts hold."""
    domain = Domain(Goal(S.true, (*facts.conditions, *(equal(s, s) for s in symbols))))
    point = next(iter([*islice(domain.unremarkable(0, 60), 1)] or domain.simplest(300)), None)
    if point is None:
        raise Unsolved("no point meets the conditions")
    nearby = general_position(symbolic(point), Assumptions({}, facts.conditions))
    return _Wary(nearby, parameters=frozenset(point))


def open_sign(place: Place, facts: Facts) -> Expr | None:
    """An expression on whose sign the work at the place rested, and whose sign the facts do not fix."""
    for watched in place.watched:
        if watched.has(EPSILON):
            if not facts.sign(plain := watched.xreplace({EPSILON: 0}), strict=False):
                return plain
        elif not facts.sign(watched):
            bases = [part.as_base_exp()[0] for part in Mul.make_args(factored(watched))]
            bases = [base.args[0] - 1 if isinstance(base, log) else base for base in bases]
            return next((base for base in bases if base.free_symbols and not facts.sign(base)), watched)
    return None
