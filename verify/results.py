"""A result as a claim, so that no formula is typeset before it is checked."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Basic, Expr, Function
from sympy.core.function import AppliedUndef

from workings import verify
from workings.derivations.assumptions import read_values
from workings.derivations.catalog import Catalog
from workings.derivations.laws.law import Law
from workings.derivations.printing import text
from workings.derivations.results import Result
from workings.verify.claims import Claim, Settings, all_of, assumed, custom
from workings.verify.derivation import Derivation
from workings.verify.evidence import Evidence
from workings.verify.sampling.law_checks import check_law, survey

Checkable = tuple[Result, Callable[[], Claim]]


def _sampled(law: Law, values: Mapping[Any, Any], settings: Settings) -> Evidence:
    return survey(check_law(law, read_values(values), settings.seed))


def _conclusion(result: Result) -> Basic | None:
    """What the left side is known to equal: itself if it can be computed, else the end of its chain."""
    end = result.symbol
    if isinstance(end, Expr) and end.args and not end.atoms(AppliedUndef):
        return end
    for step in result.steps:
        if step.relation == "=" and step.lhs in (result.symbol, end) and not step.rhs.atoms(AppliedUndef):
            end = step.rhs
    if result.symbol is None and result.steps and result.steps[-1].relation == "=":
        end = result.steps[-1].rhs
    return None if end == result.symbol else end


def claim_of_result(result: Result) -> Claim:
    """The claim that a result's steps hold and end in its formula, and that its law fits its premises."""
    parts: dict[str, Claim] = {}
    if any(step.role == "identity" for step in result.steps):
        parts["a step"] = verify.steps_of(result)
    if isinstance(law := result.formula, Law) and law.problem is not None:
        parts["the law"] = custom(partial(_sampled, law, result.values))
    if isinstance(result.formula, Expr) and (end := _conclusion(result)) not in (None, result.formula):
        parts["the conclusion"] = verify.equal(result.formula, end, assume=result.assumptions)
    if not parts:
        return assumed("it is a definition, or follows from its premises by no step that can be checked")
    return (
        all_of(parts, title=result.title) if len(parts) > 1 else replace(*parts.values(), title=result.title)
    )


def _derived(name: str, found: Derivation) -> Iterator[tuple[str, Checkable]]:
    """A law that `derive` has checked, and its mean and variance."""
    law, evidence = found.law, survey(found.trials)
    assert law.problem is not None
    claim = partial(custom, lambda _: evidence)
    subject, common = text(law.problem.expression), {"assumptions": law.assumptions, "values": found.values}
    yield name, (Result(f"The law of {subject}", law.name, law, law.steps, **common), claim)
    for moment, symbol in (("mean", "E"), ("variance", "Var")):
        left = Function(symbol)(law.name or law.problem.expression)
        result = Result(f"The {moment} of {subject}", left, getattr(found, moment), **common)
        yield f"{name}.{moment}", (result, claim)


def results_in(names: Mapping[str, Any]) -> dict[str, Checkable]:
    """The results among a module's top-level names, each with a function that gives its claim."""
    found: dict[str, Checkable] = {}
    for name, value in names.items():
        if isinstance(value, Law):
            value = Result("", value.name, value, value.steps, value.assumptions)
        if isinstance(value, Result):
            found[name] = value, partial(claim_of_result, value)
        elif isinstance(value, Derivation):
            found.update(_derived(name, value))
        elif isinstance(value, Catalog):
            found |= results_in(value)
    return found
