"""The derived laws and moments against draws from the bare premises, and the answers to open questions."""

from dataclasses import replace
from functools import partial

from sympy import S

from workings.derivations import Law
from workings.derivations.hashing import questions, weights
from workings.derivations.hashing.moments import moment
from workings.derivations.hashing.premises import BASIS, PAPER, m
from workings.derivations.laws import Problem
from workings.verify import Claim, all_of, has_law, has_mean, steps_of
from workings.verify.hashing.reading import Claims, prints

_DRAWS = 2**18


def _law(law: Law, problem: Problem | None, title: str, source: str) -> Claim:
    assert problem is not None
    values = {symbol: PAPER[symbol] for symbol in problem.parameters}
    return has_law(problem, law, values=values, prove=False, draws=_DRAWS, title=title, source=source)


def _moments(side: str, tolerance: float) -> Claim:
    discs = S.One if side == "true" else m - BASIS  # one disc is hit too rarely
    premises = weights.true_problem() if side == "true" else weights.false_problem(discs)
    top = weights.true_weight().pieces[-1].upper
    return all_of(
        {
            f"moment {order}": has_mean(
                replace(premises, expression=premises.expression**order),
                discs * moment(side, order).formula / weights.prior_mass().formula,
                values={symbol: PAPER[symbol] for symbol in premises.parameters},
                between=(0, top**order),
                prove=False,
                tolerance=tolerance,
                draws=2**20,
            )
            for order in (1, 2)
        },
        title=f"The derived moments of a {side} weight fit draws from the premises",
        source="Section 9",
    )


def _ratio() -> Claim:
    pairs = zip(weights.true_weight().pieces, weights.false_weight().pieces, strict=True)
    ratio = questions.density_ratio().formula
    return all_of(
        [prints(ratio * false.formula, true.formula, "v > 0") for true, false in pairs],
        title="On every piece, a true weight's density is (1 − c)R²v times a false one's",
        source="Section 12, open question",
    )


CLAIMS: Claims = {
    "true-weight.sampled-law": lambda: _law(
        weights.true_weight(),
        weights.true_weight().problem,
        "The derived law of a true weight fits draws of σe, a residual and an occlusion",
        "Section 8.1",
    ),
    "false-weight.sampled-law": lambda: _law(
        weights.false_weight(),
        weights.centred_disc_problem(),
        "The derived law of a false weight fits points that are uniform in the image",
        "Section 8.2",
    ),
    "discs.sampled-law": lambda: _law(
        weights.discs_weight(),
        weights.discs_weight().problem,
        "The derived law for m − 3 discs fits draws in which they are disjoint",
        "Section 9",
    ),
    "true-weight.sampled-moments": partial(_moments, "true", 0.03),
    "false-weight.sampled-moments": partial(_moments, "false", 0.1),
    "density-ratio": _ratio,
    "best-weight": lambda: steps_of(
        questions.best_weight(),
        title="The paper's weight is the limit of the likelihood ratio in heavy clutter",
        source="Section 12, open question",
    ),
}
