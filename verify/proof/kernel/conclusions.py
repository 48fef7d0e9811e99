"""Every way to a `Proof`, which is the evidence for a whole claim."""

from collections.abc import Callable, Iterable, Sequence, Sized
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Basic, Expr, Product, S, Sum

from workings.derivations.formulas.context import Context
from workings.derivations.steps import Step
from workings.numeric.evaluation.balls.evaluator import enclosure
from workings.verify.evidence import Proof
from workings.verify.goal import Goal, Point
from workings.verify.proof.kernel.calculation import Reduced
from workings.verify.proof.kernel.decisions import holds_exactly
from workings.verify.proof.kernel.proposals import Guide
from workings.verify.proof.kernel.seals import CheckedProof
from workings.verify.proof.kernel.sorted_rules import SortedRule
from workings.verify.proof.kernel.theorems import Obligation, Refused, Theorem, require


def _checked(methods: Iterable[str], steps: Iterable[Step] = ()) -> Proof:
    return CheckedProof(", ".join(dict.fromkeys(methods)) or "algebra", tuple(dict.fromkeys(steps)))


def proof_of_goal(reduced: Reduced, theorem: Theorem) -> Proof:
    """From a theorem about the goal's reduced statement. Raises `Refused`."""
    require(type(theorem) is Theorem and type(reduced) is Reduced and not reduced.doubt)
    require(theorem.obligation == (reduced.statement, reduced.facts))
    return _checked((*reduced.work.methods, *theorem.methods), (*reduced.work.steps, *theorem.steps))


def proof_of_sorted(
    rule: SortedRule,
    statement: Basic,
    context: Context,
    guide: Guide,
    prove: Callable[[Obligation], Theorem | None],
) -> Proof:
    """From theorems about the real numbers to which a rule takes a typed claim. Raises `Refused`."""
    require(type(rule).__module__ == SortedRule.__module__)
    method, goals = rule.goals(statement, context)
    methods = [method]
    for goal in goals:
        reduced = Reduced(goal, guide)
        require(not (reduced.work.quoted and goal.statement.has(Sum, Product)))  # nothing confirms it here
        if (theorem := prove(Obligation(reduced.statement, reduced.facts))) is None:
            raise Refused
        methods += proof_of_goal(reduced, theorem).method.split(", ")
    return _checked(method for method in methods if method != "algebra")


def proof_of_rounding(formula: Expr, number: Expr, half: Expr, bits: int) -> Proof | None:
    """That a constant is within `half` of a fraction, by an enclosure that rests on no estimate."""
    with ctx.workprec(bits):
        value, (centre, radius) = enclosure(formula, bits=bits), map(enclosure, (number, half))
        if not (isinstance(value, fmpq | arb) and abs(value - centre) <= radius):
            return None
    return _checked(["exact arithmetic" if isinstance(value, fmpq) else "an enclosure"])


def proof_of_points(goal: Goal, points: Sequence[Point]) -> Proof | None:
    """That a statement holds at each of the points, which its author says are the whole domain."""
    return _exhaustion(len(points)) if all(holds_exactly(goal, point) for point in points) else None


def proof_of_pairs(pairs: Sequence[tuple[Any, Any]]) -> Proof | None:
    """That the two values which a user's function gave in each case are the same, and are no floats."""
    exact = not any(isinstance(value, float) for pair in pairs for value in pair)
    return _exhaustion(len(pairs)) if exact and not any(a != b for a, b in pairs) else None


def _exhaustion(count: int) -> Proof | None:
    return _checked([f"exhaustion of {count:,} case{'s' * (count > 1)}"]) if count else None


def proof_through_law(
    comparison: Proof, steps: Iterable[Step], passed_checks: Sized, method: str = "deriving the law"
) -> Proof | None:
    """That a claim follows from a derived law. The law has no certificate, so sampling must confirm it."""
    if type(comparison) is not CheckedProof or not len(passed_checks):
        return None
    return _checked((method, *comparison.method.split(", ")), (*steps, *comparison.steps))


def proof_of_divergence(claimed: Expr, derived: Expr, by_quadrature: float) -> Proof | None:
    """That a moment diverges as claimed. The derivation has no certificate, so quadrature must agree."""
    endless = derived in (S.Infinity, S.NegativeInfinity, S.NaN)
    agreed = endless and claimed == derived and str(by_quadrature) == str(float(derived))
    return _checked(["divergence of the integral"]) if agreed else None
