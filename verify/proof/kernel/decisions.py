"""Steps that leave no premise: the normal form, signs, z3, and evaluation."""

from contextlib import suppress
from itertools import product
from math import prod
from operator import sub
from typing import Any

from flint import ctx, fmpq
from sympy import Expr, Integral, Piecewise, S, Sum, Symbol, minimal_polynomial

from workings.derivations.formulas.balls import Undefined, Unknown
from workings.derivations.formulas.relations import SIGNS
from workings.derivations.formulas.work import Allowance
from workings.numeric.evaluation.balls.evaluator import Evaluator, enclosure
from workings.verify.algebra.facts import SMALL_EFFORT, Facts
from workings.verify.algebra.normal_form import vanishes
from workings.verify.goal import Goal, Outcome, Point, symbolic
from workings.verify.proof.kernel.extents import extent_of
from workings.verify.proof.kernel.theorems import Grounds, Inference, Refused, require

_MOST_POINTS = 100_000


class Trivial(Inference):
    """The statement is true as it stands, or sets something finite against infinity, or a fact is false."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        if statement is not S.true and S.false not in facts.conditions:
            require(statement.is_Relational and {S.Infinity, S.NegativeInfinity} & set(statement.args))
            require(not statement.has(Integral, Sum, Piecewise, S.NaN))
            require(statement.func(*statement.args) is S.true)
        yield "algebra"


class ByNormalForm(Inference):
    """The difference of the sides has the normal form 0."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        left, right = sides_of(statement)
        require(0 in SIGNS[statement.rel_op] and not statement.has(Piecewise))
        require(left == right or vanishes(left - right, facts))
        yield "algebra"


class RulesOfSigns(Inference):
    """The signs of the factors and terms settle it."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        sides_of(statement)
        require(facts.evident(statement))
        yield "the rules of signs"


class Unsatisfiable(Inference):
    """z3 finds that the statement cannot fail. `rich` adds axioms, and `relaxed` lets integers be real."""

    effort: int = SMALL_EFFORT
    rich: bool = False
    relaxed: bool = False

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        answer = facts.against(statement, self.effort, rich=self.rich, relaxed=self.relaxed)
        if not answer.impossible:
            raise Refused(answer.point)
        yield "z3"


class Evaluation(Inference):
    """Fractions, or balls that rest on no estimate, settle a statement about constants."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        sides_of(statement)
        require(not statement.free_symbols)
        precisions = (128, 512) if Goal(statement).is_costly else (128, 2048, 2**15)
        for bits in precisions[: 1 if statement.is_Equality else None]:
            with ctx.workprec(bits), suppress(Undefined, Unknown):
                require((evaluator := Evaluator({})).holds(statement) and not evaluator.estimated)
                break
        else:
            raise Refused
        yield "exact arithmetic" if statement.is_Equality else "an enclosure"


class MinimalPolynomial(Inference):
    """SymPy finds that the difference of the sides is a root of x, and a tight ball around it holds 0."""

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        require(statement.is_Equality and not statement.free_symbols)
        value = enclosure(gap := sub(*sides_of(statement)), bits=2048)
        require(value is not None and abs(value) < 1e-300 and minimal_polynomial(gap).is_Symbol)
        yield "a minimal polynomial"


class Exhaustion(Inference):
    """Every symbol is an integer with a finite range, and the statement holds exactly at each point."""

    budget: Allowance

    def grounds(self, statement: Any, facts: Facts) -> Grounds:
        values = {n: values_of(n, facts) for n in sorted(statement.free_symbols, key=str)}
        require(prod(span.stop - span.start for span in values.values()) <= _MOST_POINTS)
        goal = Goal(statement)
        conditions = [Goal(c) for c in facts.conditions if c.free_symbols <= values.keys()]
        for coordinates in product(*values.values()):
            require(not self.budget.is_spent)
            point = dict(zip(values, map(fmpq, coordinates), strict=True))
            admitted = all(condition.trial(point).outcome != Outcome.FAILS for condition in conditions)
            if admitted and not holds_exactly(goal, point):
                raise Refused(symbolic(point))
        yield "exhaustion"


def sides_of(statement: Any) -> tuple[Expr, Expr]:
    """The sides of a relation between finite values."""
    require(statement.is_Relational and not statement.has(S.NaN))
    require({S.Infinity, S.NegativeInfinity}.isdisjoint(statement.args))
    return statement.lhs, statement.rhs


def values_of(n: Symbol, facts: Facts) -> range:
    """A finite range that holds every value of an integer."""
    require(n.is_integer)
    span = extent_of(n, facts)
    require(span.lower.at.is_Integer and span.upper.at.is_Integer)
    return range(span.lower.at, span.upper.at + 1)


def holds_exactly(goal: Goal, point: Point) -> bool:
    """Whether it holds at the point, and not just to many digits or by an estimate."""
    trial = goal.trial(point)
    return not goal.is_costly and (goal.exactly(point) if trial.blur else trial).outcome == Outcome.HOLDS
