"""The parts of a claim's domain that one case of a derived law leaves out."""

from collections.abc import Iterator, Sequence
from typing import Any

from sympy import Basic, Eq, Ge, Le, Lt, Ne, S, solve

from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import exact
from workings.verify.claims import Settings
from workings.verify.evidence import Proof
from workings.verify.statements import claim

Region = tuple[Basic, ...]


def rest(known: Assumptions, case: Sequence[Any], settings: Settings) -> Iterator[Region]:
    """Disjoint regions that, with the case, cover what is known. Only those proved empty are left out."""

    def proved(condition: Basic, before: Sequence[Any]) -> bool:
        question = claim(condition, assume=known.also(*before)).question
        return isinstance(question.examine(settings), Proof)

    for i, condition in enumerate(case):
        before = case[:i]
        sides = condition.args if isinstance(condition, Ne) else (condition.gts, condition.lts)
        if not isinstance(condition, Ge | Le) and not proved(Ne(*sides, evaluate=False), before):
            yield (*before, Eq(*sides, evaluate=False))
        if not isinstance(condition, Ne) and not proved(Ge(*sides, evaluate=False), before):
            yield (*before, Lt(*sides, evaluate=False))


def has_no_value(printed: Basic, region: Region) -> bool:
    """Whether a formula divides by zero all along a border, as 1/(a - b) does at a = b."""
    for border in (condition for condition in region if isinstance(condition, Eq)):
        roots = solve(border, max(border.free_symbols, key=str), dict=True)
        if roots and all(exact(printed).subs(root).has(S.NaN, S.ComplexInfinity) for root in roots):
            return True
    return False
