"""`derive`, which gives the closed form of an expression, or the law of a random one."""

from dataclasses import replace
from typing import Any

from sympy import Basic

from workings.derivations.errors import InputError, NoInverse
from workings.derivations.formulas import terms
from workings.derivations.formulas.latex.sentences import is_latex
from workings.derivations.goals import Sources, listed
from workings.derivations.laws import problem_of
from workings.numeric.compiled import Values
from workings.numeric.runs import Seed, generator
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.answers.distribution_function import distribution_function
from workings.verify.answers.solving import closed_form
from workings.verify.claims import SECONDS, Settings
from workings.verify.derivation import Derivation, derive_law

_AVERAGES = (terms.Mean, terms.Variance, terms.Covariance, terms.Probability, terms.Likelihood)


def derive(
    expression: Any,
    given: Any = (),
    assume: Any = (),
    event: Any = None,
    values: Values = None,
    *,
    order: int | None = None,
    title: str = "",
    seed: Seed = 0,
    seconds: float = SECONDS,
) -> ClosedForm | Derivation:
    """The closed form of `expression`, in LaTeX, plain text or SymPy, or its law if it is random.

    `given` lists random variables such as "X ~ Normal(0, s)", and `event` is conditioned on. `assume` takes
    any declaration or fact, and `values` set parameters for the numbers. `order` asks for a series up to that
    power, where `assume` says "x -> 0" or the like. Raises `InputError` for bad input, and `Unsolved` if no
    answer passes its checks. `seconds` only stops a stage that hangs.
    """
    if not given and (laws := [item for item in listed(assume) if _is_plain_law(item)]):
        given, assume = laws, [item for item in listed(assume) if item not in laws]
    if order is None and _asks_for_a_law(expression, given, assume):
        try:
            law = derive_law(expression, given, assume, event, values, seed=seed, seconds=seconds)
        except NoInverse:
            return distribution_function(problem_of(expression, given, assume, event), values, title)
        return replace(law, title=title)
    if event is not None:
        raise InputError("an event is for a law; in an expectation, write it after a bar: E[X | X > 0]")
    if not isinstance(order, int | None):
        raise InputError(f"the order of a series is a whole number, not {order!r}")
    settings = Settings(seed if isinstance(seed, int) else int(generator(seed).integers(2**32)), seconds)
    return closed_form(expression, [*listed(given or ()), *listed(assume)], values, settings, title, order)


def _is_plain_law(item: Any) -> bool:
    return isinstance(item, str) and "~" in item and not is_latex(item)


def _asks_for_a_law(expression: Any, given: Any, assume: Any) -> bool:
    """Whether there are random variables, and the expression takes no average over them."""
    if isinstance(expression, Basic):
        return bool(given) or any(kind.__name__ == "RandomSymbol" for kind in terms.kinds(expression))
    if not given:
        return False
    try:
        reader = Sources([*listed(given), *listed(assume)])
        formula = reader.typed(reader.links(expression)).formulas[0]
    except InputError:  # the reader of laws knows more of them, and says what is wrong
        return True
    return terms.kinds(formula).isdisjoint(_AVERAGES)
