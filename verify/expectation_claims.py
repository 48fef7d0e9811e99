"""A claim about expectations, decided by their closed forms."""

from dataclasses import replace
from typing import NamedTuple

from sympy import Basic, Eq, Expr, Ge, Gt, Le, Lt, Ne, Piecewise, S, cos, sin

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.declarations import constrained
from workings.derivations.formulas.terms import as_typed, stats_law
from workings.derivations.laws.law import Distribution, Problem
from workings.derivations.printing import text
from workings.derivations.steps import Step
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.claims import Settings
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof
from workings.verify.proof.kernel.conclusions import proof_through_law
from workings.verify.real_claims import Statement
from workings.verify.witness.trying import Example, Trying

_FEWEST_CASES = 3
_SIGNS = {"is_positive": Gt, "is_nonnegative": Ge, "is_negative": Lt, "is_nonpositive": Le, "is_nonzero": Ne}


class ExpectationResult(NamedTuple):
    """What the closed forms say of a claim, and what they need beyond its assumptions."""

    evidence: Proof | Counterexample | None = None
    needs: str = ""

    def short_of_tested(self, trying: Trying) -> Evidence | None:
        """The evidence once no specimen has failed. A closed form refutes only if a sample agrees with it."""
        if isinstance(self.evidence, Counterexample):
            if trying.doubt and not self.needs:
                return replace(
                    self.evidence, remark="by the closed forms, and a sample speaks against it too"
                )
            return Gap(f"by the closed forms it fails, which no specimen confirms: {self.evidence.witness}")
        if trying.diverged and self.needs:
            return Gap(f"an expectation in it can be infinite: assume {self.needs}")
        if trying.held_only_at_one:
            return Gap("it could be evaluated only where every size is 1")
        return Gap(trying.doubt) if trying.doubt else None


def by_closed_forms(statement: Basic, trying: Trying, settings: Settings) -> ExpectationResult:
    """The closed forms have no certificate, so they give a proof only where specimens agree."""
    from workings.derivations.averages.averaging import without_averages  # it loads the whole law engine

    try:
        worked = without_averages(statement, trying.context)
        if not worked.formula.is_Relational or terms.is_typed(worked.formula):
            return ExpectationResult()
        question = Statement(worked.formula, worked.known.conditions, worked.known, True)
        compared = question.examine(replace(settings, seconds=settings.seconds / 10))
    except (Unsolved, InputError, *SYMPY_ERRORS):
        return ExpectationResult()
    needs = " and ".join(map(text, worked.conditions))
    if isinstance(compared, Counterexample) and compared.recheck():
        return ExpectationResult(compared, needs)
    is_confirmed = len(trying.held) >= _FEWEST_CASES and not (trying.doubt or trying.held_only_at_one)
    if isinstance(compared, Proof) and worked.sure and is_confirmed and not needs:
        return ExpectationResult(
            proof_through_law(compared, worked.steps, trying.held, "working out the expectations")
        )
    return ExpectationResult(None, needs)


def moment_of(
    problem: Problem, central: bool, seed: int
) -> tuple[Expr, tuple[Step, ...], list[Example]] | None:
    """A mean or a variance with no law derived: one formula for all parameters, its steps, and its checks."""
    from workings.derivations.answers.probability import shortest
    from workings.derivations.averages.averaging import without_averages

    written, known = problem.as_written, problem.assumptions
    found: dict[str, sorts.Sort] = {
        n: sorts.Scalar(whole=True) for n, x in known.symbols.items() if x.is_integer
    }
    for variable in written.variables:
        law = variable.distribution
        if not isinstance(law, Distribution) or law.name in ("Density", "DiscreteUniform"):
            return None
        stated = as_typed(stats_law(law.name, law.parameters))
        found[variable.symbol.name] = sorts.Random(law=stated, independent=True)
    given = [written.event] * (written.event is not S.true)
    asked = as_typed(terms.built(terms.Variance if central else terms.Mean, written.expression, *given))
    signs = [
        relation(x, 0, evaluate=False)
        for x in known.symbols.values()
        for flag, relation in _SIGNS.items()
        if getattr(x, flag)
    ]
    try:
        context = constrained(Context(found), map(as_typed, (*known.conditions, *signs)), ())
        # The law of a wave has a branch for every turn, so there one integral is the shorter way.
        worked = without_averages(asked, context, by_rules=not written.expression.has(sin, cos))
        if worked.conditions or not worked.sure or worked.formula.has(Piecewise):
            return None
        trying = Trying(terms.built(Eq, asked, as_typed(worked.formula)), context, seed)
        if trying.failure(_FEWEST_CASES + 1) or trying.doubt or len(trying.held) < _FEWEST_CASES:
            return None
        return known.read(as_typed(shortest(worked.formula, worked.known))), worked.steps, trying.held
    except (Unsolved, InputError, *SYMPY_ERRORS):
        return None
