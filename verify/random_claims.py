"""One-line claims about a random expression, or about your own simulator.

The subject is an expression in the `given` variables, a `Problem`, or a function
`f(rng, size, **parameters)`.
"""

import inspect
from collections.abc import Callable
from typing import Any, Unpack

from sympy import Basic, Piecewise, Symbol, oo
from sympy.logic.boolalg import Boolean

from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions, assume, read_values
from workings.derivations.formulas.reading import read
from workings.derivations.laws import Law, Problem, problem_of
from workings.numeric.compiled import Values
from workings.verify.claims import About, Claim, claim_of
from workings.verify.sampling.densities import DensityQuestion, LawQuestion
from workings.verify.sampling.numbers import NumberQuestion
from workings.verify.sampling.parameter_points import require_allowed
from workings.verify.sampling.questions import RandomQuestion, Setup


class Options(About, total=False):
    """The keywords of a claim about a random quantity, beside those of every claim."""

    assume: Any
    event: Any  # what is conditioned on
    values: Values
    between: tuple[Any, Any]  # a range known to hold every value
    variance: Any  # a known upper bound on the variance
    tolerance: float  # the relative error that sampling should be able to see
    draws: int  # the most draws at each point
    prove: bool  # false skips the derivation, for an independent check by sampling


def has_mean(subject: Any, mean: Any, given: Any = (), **options: Unpack[Options]) -> Claim:
    """The claim that E(subject) is `mean`. For another moment, give a power as the subject.

    Sampling decides it only within a known range, or under a known bound on the variance.
    """
    return _claim(lambda setup: NumberQuestion(setup, mean, "mean"), subject, given, options)


def has_variance(subject: Any, value: Any, given: Any = (), **options: Unpack[Options]) -> Claim:
    """The claim that Var(subject) is `value`. Sampling decides it only within a known range."""
    return _claim(lambda setup: NumberQuestion(setup, value, "variance"), subject, given, options)


def has_probability(condition: Any, probability: Any, given: Any = (), **options: Unpack[Options]) -> Claim:
    """The claim that a condition, or a simulator that gives True or False, holds with this probability."""
    if isinstance(condition, Problem):
        raise InputError("has_probability takes a condition and the variables given, or a simulator")
    if not _is_simulator(condition):
        if isinstance(condition, str):
            condition = read(condition, assume(options.get("assume", ())).symbols, evaluate=False)
        if not isinstance(condition, Boolean) or condition.is_Symbol:
            raise InputError(f"{condition} is not a condition such as X > 0")
        condition = Piecewise((1, condition), (0, True), evaluate=False)
    return _claim(lambda setup: NumberQuestion(setup, probability, "probability"), condition, given, options)


def has_density(
    subject: Any,
    density: Any,
    given: Any = (),
    *,
    on: tuple[Any, Any] = (-oo, oo),
    variable: Symbol | str | None = None,
    **options: Unpack[Options],
) -> Claim:
    """The claim that the continuous part has this density, between the ends that `on` gives.

    The density's `variable` is by default its one symbol that is not a parameter.
    """

    def question(setup: Setup) -> RandomQuestion:
        known = setup.assumptions
        formula, (lower, upper) = known.read(density, evaluate=False), map(known.read, on)
        taken = {s.name for s in setup.symbols | lower.free_symbols | upper.free_symbols} | set(setup.values)
        spare = sorted((symbol for symbol in formula.free_symbols if symbol.name not in taken), key=str)
        if variable is None and len(spare) > 1:
            raise InputError(f"name the density's variable, as in variable={spare[0].name!r}")
        x = known.read(variable) if variable is not None else spare[0] if spare else Symbol("y", real=True)
        return DensityQuestion(setup, formula, x, (lower, upper))

    return _claim(question, subject, given, options)


def has_law(subject: Any, law: Any, given: Any = (), **options: Unpack[Options]) -> Claim:
    """The claim that the subject follows a distribution such as "Rayleigh(s)", a `Law` or a `Derivation`."""
    claimed, stated = getattr(law, "law", law), options.get("assume", ())
    needs = claimed if isinstance(claimed, Law) else problem_of("Y_", {"Y_": claimed}, stated)
    options["assume"] = assume(stated, needs.assumptions)
    return _claim(lambda setup: LawQuestion.of(setup, claimed), subject, given, options)


def _is_simulator(subject: Any) -> bool:
    return callable(subject) and not isinstance(subject, Basic)


def _claim(question: Callable[[Setup], RandomQuestion], subject: Any, given: Any, options: Options) -> Claim:
    about: dict[str, Any] = dict(options)
    conditions, event = about.pop("assume", ()), about.pop("event", None)
    if _is_simulator(subject):
        if given or event is not None:
            raise InputError("a simulator makes its own draws, so it takes neither given nor event")
        assumptions: Assumptions = assume(conditions)
    else:
        if isinstance(subject, Problem):
            subject = subject.as_written
            parts = [part for part in (subject.event, event) if part is not None]
            subject = problem_of(
                subject.expression, subject.variables, (subject.assumptions, conditions), parts
            )
        else:
            subject = problem_of(subject, given, conditions, event)
        assumptions = subject.assumptions
    between, variance = about.pop("between", None), about.pop("variance", None)
    if between is not None and (isinstance(between, str) or len(between) != 2):
        raise InputError(f"between is a pair (low, high), not {between!r}")
    setup = Setup(
        subject,
        assumptions,
        read_values(about.pop("values", None) or ()),
        about.pop("tolerance", Setup.tolerance),
        about.pop("draws", None),
        about.pop("prove", True),
        None if between is None else (assumptions.read(between[0]), assumptions.read(between[1])),
        None if variance is None else assumptions.read(variance),
    )
    if not 0 < setup.tolerance < 1:
        raise InputError(f"the tolerance is a relative error between 0 and 1, not {setup.tolerance}")
    if setup.draws is not None and not (isinstance(setup.draws, int) and setup.draws >= 100):
        raise InputError(f"draws must be a whole number, at least 100, not {setup.draws!r}")
    asked = question(setup)
    optional = (
        (Symbol(name) for name in inspect.signature(subject).parameters) if _is_simulator(subject) else ()
    )
    require_allowed(setup.values, (*optional, *setup.symbols, *asked.symbols), assumptions)
    return claim_of(asked, **about)
