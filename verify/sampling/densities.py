"""Claims that a random quantity has a given density or a given law."""

from typing import Any

import numpy as np
from sympy import Basic, Eq, Expr, Function, Ne, Rel, S, Symbol

from workings.derivations.errors import Unsolved
from workings.derivations.formulas.assumptions import Assumptions
from workings.derivations.formulas.decimals import exact
from workings.derivations.laws import Law, Piece, law_of, problem_of
from workings.derivations.laws.recognition import named
from workings.derivations.printing import text
from workings.numeric.compiled import number, substitute
from workings.numeric.form import NumericForm
from workings.numeric.runs import generator
from workings.numeric.worker import checkpoint
from workings.verify.claims import Claim, Settings, all_of
from workings.verify.evidence import Evidence, Gap, Rejection, Survey, judge
from workings.verify.sampling.law_checks import LawTrial
from workings.verify.sampling.monte_carlo import DrawSource, Plan, fits
from workings.verify.sampling.parameter_points import Parameters, narrowed
from workings.verify.sampling.questions import CaseClaim, RandomQuestion, Setup, upward
from workings.verify.statements import equal
from workings.verify.verdict import Cause, Witness


def _fit(
    source: DrawSource, law: Law, within: tuple[float, float], point: Parameters, plan: Plan, tolerance: float
) -> Evidence:
    evidence: Evidence = Gap("nothing was drawn")
    form = NumericForm(law, point)
    share = abs(float(np.diff(form.cdf(within))[0]))
    for draws, misfit, resolution in fits(source, form, within, plan):
        if misfit:
            witness = Witness(point, f"{misfit.probability:.4g}", f"{misfit.share:.4g}")
            remark = (
                f"these are the claimed chance of a value {misfit.event}, and its share of {draws:,} draws"
            )
            return Rejection(witness, plan.rate, remark=remark)
        if resolution > share / 2 > 0:
            evidence = Gap(f"too few of {draws:,} draws fall in the range to test it: allow more draws")
            continue
        evidence = Survey(
            draws, f"an error of {upward(resolution)} in the distribution function", "draws", "Monte Carlo"
        )
        if resolution <= tolerance / 2 * (share or 1):
            break
        if plan.draws > 2**16:
            checkpoint(evidence)
    return evidence


def _same_density(printed: Basic, x: Symbol, on: tuple[Expr, Expr], law: Law, values: Parameters) -> Claim:
    """Densities are compared between their breakpoints, since a single point carries no mass."""
    known = narrowed(law.assumptions, values)
    printed, derived = (
        substitute(part, values) for part in (printed, law.density.xreplace({law.variable: x}))
    )
    lower, upper = (substitute(end, values) for end in on)
    edges = {Ne(r.lhs, r.rhs) for part in (exact(printed), derived) for r in part.atoms(Rel) if r.has(x)}
    conditions = [c for c in (lower < x, x < upper, *sorted(edges, key=str)) if c is not S.true]
    return equal(
        printed, derived, assume=Assumptions({**known.symbols, x.name: x}, known.conditions).also(*conditions)
    )


class DensityQuestion(RandomQuestion):
    """The continuous part has the density `printed` in `x`, on the open range `on`."""

    def __init__(self, setup: Setup, printed: Basic, x: Symbol, on: tuple[Expr, Expr]) -> None:
        super().__init__(setup, printed)
        self.x, self.on = x, on
        self.statement = Eq(printed, Function("f")(x), evaluate=False)
        self.conditions += tuple(c for c in (on[0] < x, x < on[1]) if c is not S.true)

    @property
    def _law(self) -> Law:
        return Law(self.x, (Piece(*self.on, exact(self.printed)),))

    @property
    def symbols(self) -> set[Symbol]:
        """The parameters of the printed density."""
        return self._law.free_symbols

    def reprinted(self, printed: Any) -> "DensityQuestion":
        """The same question about another formula."""
        return DensityQuestion(
            self.setup, self.setup.assumptions.read(printed, evaluate=False), self.x, self.on
        )

    def compared(self, law: Law, trials: list[LawTrial], settings: Settings) -> list[CaseClaim]:
        """The printed density against the derived one."""
        return [((), _same_density(self.printed, self.x, self.on, law, self.setup.values))]

    def sampled(self, source: DrawSource, point: Parameters, plan: Plan) -> Evidence:
        """The probabilities of intervals within the range."""
        lower, upper = (number(end, point) for end in self.on)
        evidence = _fit(source, self._law, (lower, upper), point, plan, self.setup.tolerance)
        if isinstance(evidence, Rejection):
            # A point mass would account for the misfit, and shows as repeated draws.
            draws = source.draws(generator(plan.seed, 0, 1), min(plan.draws, 2**18)).value
            places, counts = np.unique(draws[(draws > lower) & (draws < upper)], return_counts=True)
            if counts.size and counts.max() > 3:
                place = f"{places[counts.argmax()]:.6g}"
                return Gap(
                    f"there is a point mass at {place}: leave it out with on=(low, high), or use has_law"
                )
        return evidence


class LawQuestion(RandomQuestion):
    """The whole law is `law`."""

    def __init__(self, setup: Setup, law: Law, printed: Basic) -> None:
        super().__init__(setup, printed)
        self.law = law
        self._found: Law | None = None
        if not printed.is_Piecewise:
            self.statement = Function("distributed")(setup.expression, printed)

    @property
    def symbols(self) -> set[Symbol]:
        """The parameters of the claimed law."""
        return self.law.free_symbols

    @classmethod
    def of(cls, setup: Setup, claimed: Any) -> "LawQuestion":
        """The question about a `Law`, or about a distribution such as "Rayleigh(s)"."""
        problem = problem_of("Y_", {"Y_": claimed}, setup.assumptions)  # in the subject's own symbols
        source = problem.variables[0].distribution
        if isinstance(source, Law):
            return cls(setup, source, source.density)
        return cls(setup, law_of(problem, values=setup.values, name="Y"), source.expression)

    def reprinted(self, printed: Any) -> "LawQuestion":
        """The same question about another law."""
        return self.of(self.setup, printed)

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """The distribution that the law is, if it has a name."""
        if self._found is None or (name := named(self._found)) is None:
            return None
        mended = self.reprinted(name)
        finding = judge(mended.examine(settings))
        return (
            Cause(f"the law is {text(name.expression)}", mended.statement, finding.verdict)
            if finding.ok
            else None
        )

    def compared(self, law: Law, trials: list[LawTrial], settings: Settings) -> list[CaseClaim]:
        """The densities, and the point masses if both laws list them alike."""
        claimed, values, self._found = self.law, self.setup.values, law
        known = narrowed(law.assumptions, values)
        parts = {
            "the density": _same_density(
                claimed.density, claimed.variable, (-S.Infinity, S.Infinity), law, values
            )
        }
        if len(claimed.atoms) != len(law.atoms):
            raise Unsolved("the point masses are listed differently")
        for count, (ours, theirs) in enumerate(zip(claimed.atoms, law.atoms, strict=True), 1):
            k, renamed = ours.index, {theirs.index: ours.index}
            if (ours.at, ours.lower, ours.upper) != (theirs.at.xreplace(renamed), theirs.lower, theirs.upper):
                raise Unsolved("the point masses are listed differently")
            span = (
                ()
                if k is None
                else (substitute(ours.lower <= k, values), substitute(k <= ours.upper, values))
            )
            left, right = (substitute(mass, values) for mass in (ours.mass, theirs.mass.xreplace(renamed)))
            parts[f"point mass {count}"] = equal(
                left, right, assume=known.also(*(c for c in span if c is not S.true))
            )
        return [((), all_of(parts) if len(parts) > 1 else parts["the density"])]

    def sampled(self, source: DrawSource, point: Parameters, plan: Plan) -> Evidence:
        """The probabilities of intervals and of point masses."""
        return _fit(source, self.law, (-np.inf, np.inf), point, plan, self.setup.tolerance)
