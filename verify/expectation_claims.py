"""A claim about expectations, decided by their closed forms."""

from dataclasses import replace

from sympy import Basic

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas import terms
from workings.derivations.printing import text
from workings.verify.algebra.substitution import SYMPY_ERRORS
from workings.verify.claims import Settings
from workings.verify.evidence import Counterexample, Proof
from workings.verify.proof.kernel.conclusions import proof_through_law
from workings.verify.relations import Statement
from workings.verify.witness.trying import Trying

_FEWEST_CASES = 3


def by_closed_forms(statement: Basic, trying: Trying, settings: Settings) -> tuple[Proof | None, str]:
    """A proof, and what else the closed forms need. They have no certificate, so specimens must agree."""
    from workings.derivations.averages.calculation import without_averages  # it loads the whole law engine

    try:
        worked = without_averages(statement, trying.context)
        if not worked.formula.is_Relational or terms.is_typed(worked.formula):
            return None, ""
        compared = Statement(worked.formula, worked.known.conditions, worked.known, True).examine(
            replace(settings, seconds=settings.seconds / 10)
        )
    except (Unsolved, InputError, *SYMPY_ERRORS):
        return None, ""
    if isinstance(compared, Counterexample) and compared.recheck():
        trying.doubt = f"by the closed forms it fails: {compared.witness}; no specimen confirms that"
    is_confirmed = len(trying.held) >= _FEWEST_CASES and not trying.doubt
    if isinstance(compared, Proof) and worked.sure and is_confirmed and not worked.conditions:
        return proof_through_law(compared, worked.steps, trying.held, "working out the expectations"), ""
    return None, " and ".join(map(text, worked.conditions))
