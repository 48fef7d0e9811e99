"""The law of an expression of random variables, checked before it is returned."""

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from sympy import Eq, Expr, Function, S, Symbol

from workings.derivations.errors import InputError, Unsolved
from workings.derivations.formulas.assumptions import read_values
from workings.derivations.laws import Distribution, Law, law_of, problem_of
from workings.derivations.laws.moments import written_moment
from workings.derivations.laws.recognition import named
from workings.derivations.printing import latex, text
from workings.derivations.steps import Step
from workings.numeric.compiled import Values
from workings.numeric.evaluation.floats.arrays import Array
from workings.numeric.form import NumericForm
from workings.numeric.runs import Seed, generator
from workings.numeric.sampling.sampler import Sampler, parameters
from workings.numeric.worker import Stopped, TimedOut, run
from workings.verify.claims import SECONDS
from workings.verify.evidence import judge
from workings.verify.sampling.law_checks import Failed, LawTrial, check_law, survey
from workings.verify.sampling.moment_checks import checked_cdf, checked_moment
from workings.verify.sampling.parameter_points import require_allowed
from workings.verify.verdict import Verdict


@dataclass(frozen=True, repr=False)
class Derivation:
    """A law that has passed its checks. A `mean` or `variance` that diverges is oo, -oo or nan.

    Formulas stay symbolic. `mean_value` and `variance_value` are None if they are not finite, or while
    any parameter is `missing` from `values`. `named` is the distribution that the law is, if it has a name.
    """

    law: Law
    verdict: Verdict
    message: str
    mean: Expr
    variance: Expr
    named: Distribution | None
    values: Mapping[Symbol, Expr]
    missing: tuple[Symbol, ...]
    mean_value: float | None
    variance_value: float | None
    trials: list[LawTrial] = field(compare=False)
    title: str = ""

    @property
    def density(self) -> Expr:
        """The density of the continuous part, in `law.variable`."""
        return self.law.density

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps, in the order in which a thesis would show them."""
        return self.law.steps

    def moment(self, order: Any, *, seconds: float = SECONDS) -> Expr:
        """E(X^order), confirmed by quadrature. It is an integral if no closed form is found."""
        exponent = read_values({"order": order})["order"]
        if not exponent.is_Integer and NumericForm(self.law, self.trials[0].point).support()[0] < 0:
            raise InputError(f"a variable that can be negative has no moment of order {order}")
        found = checked_moment(self.law, self.trials, exponent, False, seconds)
        return found.formula if found.cases else written_moment(self.law, exponent, False)

    def cdf(self, *, seconds: float = SECONDS) -> Expr:
        """P(X <= x) as a formula in `law.variable`, confirmed by quadrature."""
        return run(checked_cdf, self.law, self.trials, seconds=seconds)

    def numeric(self, values: Values = None) -> NumericForm:
        """The law's `pdf`, `pmf`, `cdf`, `sf`, `ppf`, `isf` and `rvs`. `values` add to those already set."""
        point = self._point(values)
        hints = self.trials[0].hints if point == self.trials[0].point else ()
        form = NumericForm(self.law, point, hints, self.named)
        form.require_whole()
        return form

    def sample(self, size: int, values: Values = None, *, seed: Seed = 0) -> Array:
        """Draws of the original expression, which owe nothing to the derived formulas."""
        assert self.law.problem is not None
        return Sampler(self.law.problem, self._point(values))(generator(seed), size)

    def _point(self, values: Values) -> dict[str, Expr]:
        point = read_values(self.values) | read_values(values or ())
        require_allowed(point, self.law.free_symbols | self.values.keys(), self.law.assumptions)
        return point

    def _lines(self, show: Callable[[Any], str], words: str, equals: str, follows: str) -> Iterator[str]:
        x = self.law.variable
        name = self.law.name or Symbol(x.name.upper())
        if self.named:
            yield show(name) + follows + show(self.named.expression)
        if self.law.pieces:
            yield show(Function("f")(x)) + equals + show(self.density)
        for atom in self.law.atoms:
            span = {" for ": atom.index, " from ": atom.lower, " to ": atom.upper} if atom.index else {}
            chance = show(Function("P")(Eq(name, atom.at, evaluate=False))) + equals + show(atom.mass)
            yield chance + "".join(words % word + show(part) for word, part in span.items())
        for symbol, moment in (("E", self.mean), ("Var", self.variance)):
            yield (
                show(Function(symbol)(name))
                + equals
                + (words % "undefined" if moment is S.NaN else show(moment))
            )

    def __repr__(self) -> str:
        return "\n".join([*self._lines(text, "%s", " = ", " ~ "), f"{self.verdict}: {self.message}"])

    def _repr_latex_(self) -> str:
        rows = r" \\ ".join(self._lines(latex, r"\text{%s}", " &= ", r" &\sim "))
        return rf"$\displaystyle \begin{{aligned}} {rows} \end{{aligned}}$"


def derive_law(
    expression: Any,
    given: Any = (),
    assume: Any = (),
    event: Any = None,
    values: Values = None,
    *,
    seed: Seed = 0,
    seconds: float = SECONDS,
) -> Derivation:
    """The law of `expression`, where `given` lists variables such as "X ~ Normal(0, s)", as text or SymPy.

    `assume` holds conditions on the parameters, `event` is conditioned on, and `values` set parameters
    for the numbers. Raises `InputError` for bad input, and `Unsolved` if no law passes its checks.
    `seconds` only stops a stage that hangs: the law, a moment or the naming.
    """
    exact = read_values(values or ())
    generator(seed)
    try:
        law, trials = run(checked_law, expression, given, assume, event, exact, seed, seconds=seconds)
    except TimedOut as stop:
        raise Unsolved(f"no law was found and checked before {stop}") from None
    mean = checked_moment(law, trials, S.One, False, seconds)
    variance = checked_moment(law, trials, S(2), True, seconds)
    name = None
    with contextlib.suppress(Stopped):
        name = run(named, law, seconds=seconds)

    assert law.problem is not None
    symbols = sorted(parameters(law.problem), key=str)
    missing = tuple(symbol for symbol in symbols if symbol.name not in exact and symbol in law.free_symbols)
    finding = judge(survey(trials))
    remarks = ["no closed form was found, so the law holds an integral or a sum"] * law.is_open
    remarks += [f"the {name} {m.doubt}" for name, m in (("mean", mean), ("variance", variance)) if m.doubt]
    numbers = [m.value if math.isfinite(m.value) and not missing else None for m in (mean, variance)]
    return Derivation(
        law,
        finding.verdict,
        "; ".join([finding.message, *remarks]),
        mean.formula,
        variance.formula,
        name,
        {symbol: exact[symbol.name] for symbol in symbols if symbol.name in exact},
        missing,
        numbers[0],
        numbers[1],
        trials,
    )


def checked_law(
    expression: Any, given: Any, assume: Any, event: Any, values: dict[str, Expr], seed: Seed
) -> tuple[Law, list[LawTrial]]:
    """Derive a law and check it, in this process and with no time limit."""
    called = (
        re.fullmatch(r"\s*([^\W\d]\w*)\s*=([^=].*)", expression, re.S)
        if isinstance(expression, str)
        else None
    )
    problem = problem_of(called[2] if called else expression, given, assume, event)
    if called and called[1] in problem.names:
        raise InputError(f"{called[1]} stands in the problem, so it cannot name the result too")
    require_allowed(values, parameters(problem), problem.assumptions)
    law = law_of(problem, values=values, name=called[1] if called else None)
    try:
        return law, check_law(law, values, seed)
    except Failed as why:
        raise Failed(f"a law was derived, but it is withheld because {why}") from None
