"""A result as a claim, so that no formula is typeset before it is checked."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Basic, Expr, Integral, Limit, Product, S, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from workings.derivations.catalog import Catalog
from workings.derivations.formulas.assumptions import Assumptions, read_values
from workings.derivations.formulas.terms import mapped
from workings.derivations.laws.law import Law
from workings.derivations.laws.step_names import E, Var
from workings.derivations.laws.telling import moment_steps
from workings.derivations.printing import text
from workings.derivations.printing.spelling import spelled
from workings.derivations.results import Result
from workings.derivations.steps import Step
from workings.verify.answers.checks import sound_steps
from workings.verify.answers.closed_form import ClosedForm
from workings.verify.checking import check_all
from workings.verify.claims import SECONDS, Claim, Examined, Settings, Together, assumed
from workings.verify.derivation import Derivation
from workings.verify.evidence import Evidence, Premise, judge
from workings.verify.real_claims import Statement
from workings.verify.sampling.law_checks import check_law, survey
from workings.verify.statements import equal, steps_of
from workings.verify.verdict import Finding, Verdict

Part = tuple[str, Hashable, Claim]  # a label, a key that equal claims share, and the claim
Checkable = tuple[Result, Callable[[], Iterable[Part]]]
_WEAKEST_FIRST = (Verdict.REFUTED, Verdict.UNDECIDED, Verdict.TESTED, Verdict.ASSUMED, Verdict.PROVED)


def _sampled(law: Law, values: Mapping[Any, Any], settings: Settings) -> Evidence:
    return survey(check_law(law, read_values(values), settings.seed))


def _ends(result: Result) -> dict[tuple[Basic, ...], Basic]:
    """What the result's left side was last shown to equal, under each set of side conditions."""
    symbol = result.symbol
    ends: dict[tuple[Basic, ...], Basic] = {}
    if symbol is not None and (symbol.has(Integral, Sum, Product, Limit) or symbol.is_number):
        return {(): symbol}
    for step in (step for step in result.steps if step.relation == "="):
        if symbol is None or step.lhs in (symbol, ends.get(step.conditions), ends.get(())):
            ends[step.conditions] = step.rhs
    return ends


def _meanings(steps: Iterable[Step]) -> dict[Basic, Basic]:
    """What each term such as E(X) comes to, at the end of its chain."""
    meanings: dict[Basic, Basic] = {}
    for step in (step for step in steps if step.relation == "=" and not step.conditions):
        value = step.rhs.xreplace(meanings)
        meanings |= {name: value for name, meaning in meanings.items() if meaning == step.lhs}
        if isinstance(step.lhs, AppliedUndef):
            meanings[step.lhs] = value
    return meanings


def _conclusions(result: Result) -> Iterator[Claim]:
    """That the steps end in the formula. An end that still uses the steps' own names cannot be compared."""
    formula: Expr = result.formula
    named = {symbol for step in result.steps if step.role != "identity" for symbol in step.lhs.free_symbols}
    meanings = _meanings(result.steps) | dict(result.where)
    ends = {
        conditions: end
        for conditions, last in _ends(result).items()
        for end in [last.xreplace(meanings)]
        if not end.atoms(AppliedUndef) and not (end.free_symbols - formula.free_symbols) & named
    }
    if formula in ends.values():
        return
    for conditions, end in ends.items():
        yield equal(formula, end, [result.assumptions, *conditions], where_defined=True)
    is_shown = any(Tuple(step.lhs, step.rhs, *step.conditions).has(formula) for step in result.steps)
    if result.steps and not ends and not is_shown:
        yield assumed("the steps hold, and the formula is taken to follow from them")


def _parts(result: Result) -> Iterator[Part]:
    """That a result's steps hold and end in its formula, and that its law fits its premises."""
    if any(step.role == "identity" and step.relation != "~" for step in result.steps):
        together = steps_of(result).question
        assert isinstance(together, Together)
        for label, step in together.parts:
            yield label, (step.statement, frozenset(step.conditions)), Claim(step)
    if isinstance(law := result.formula, Law) and law.problem is not None:
        yield "the law", id(result), Claim(Examined(partial(_sampled, law, result.values)))
    for place, claim in enumerate(_conclusions(result) if isinstance(result.formula, Expr) else ()):
        yield "the conclusion", (id(result), place), claim


def _derived(name: str, found: Derivation) -> Iterator[tuple[str, Checkable]]:
    """A law that `derive` has checked, and its mean and variance."""
    law, evidence = found.law, survey(found.trials)
    assert law.problem is not None
    parts = partial(iter, [("the law", id(found), Claim(Examined(lambda _: evidence)))])
    event = "" if law.problem.event is S.true else f", given {text(law.problem.event)}"
    subject, random = text(law.problem.expression) + event, law.name or law.problem.expression
    mentions = law.problem.expression, law.problem.event
    result = partial(Result, assumptions=law.assumptions, values=found.values, mentions=mentions)
    steps = law.steps
    if found.named and not any(step.relation == "~" and step.lhs == random for step in steps):
        steps += (Step("We recognise this law as", random, found.named.expression, role="law", relation="~"),)
    yield name, (result(found.title or f"The law of {subject}", law.name, law, steps), parts)
    workings = moment_steps(law, random, found.mean, found.variance)
    earlier: list[Step] = []
    for moment, left, more in zip(("mean", "variance"), (E(random), Var(random)), workings, strict=True):
        stated = result(
            f"The {moment} of {subject}",
            left,
            getattr(found, moment),
            (*steps, *earlier, *more) if more else (),
        )
        yield f"{name}.{moment}", (stated, parts)
        earlier = more


def _closed_form(found: ClosedForm) -> Checkable:
    """A closed form that `derive` has checked. Its steps are shown only if none is found to fail."""
    evidence = found.evidence
    assert evidence is not None
    steps = sound_steps(found.steps, found.context, 0)
    symbol, formula = found.equation.args
    symbols = {x.name: x for x in (*found.expression.free_symbols, *formula.free_symbols)}
    whole = {x.name for x in symbols.values() if getattr(found.context.sorts.get(x.name), "whole", False)}
    symbols |= {name: Symbol(name, integer=True) for name in whole if not symbols[name].is_integer}

    def alike(part: Basic) -> Any:
        """With one symbol for each name, whatever flags the solver gave it."""
        return mapped(part, lambda x: symbols.get(x.name) if type(x) is Symbol else None)

    steps = tuple(
        replace(s, lhs=alike(s.lhs), rhs=alike(s.rhs), conditions=tuple(map(alike, s.conditions)))
        for s in steps
    )
    values = {x: found.values[spelled(x.name)] for x in symbols.values() if spelled(x.name) in found.values}
    known = Assumptions(symbols, tuple(map(alike, found.conditions)))
    numbers = {x: value for x, value in values.items() if not value.is_Matrix}
    result = Result(found.title, alike(symbol), alike(formula), steps, known, values=numbers)
    return result, partial(iter, [("the formula", id(found), Claim(Examined(lambda _: evidence)))])


def results_in(names: Mapping[str, Any]) -> dict[str, Checkable]:
    """The results among a module's top-level names, each with a function that gives what it rests on."""
    found: dict[str, Checkable] = {}
    for name, value in names.items():
        if isinstance(value, Law):
            value = Result("", value.name, value, value.steps, value.assumptions)
        if isinstance(value, Result):
            found[name] = value, partial(_parts, value)
        elif isinstance(value, ClosedForm) and value.is_closed:
            found[name] = _closed_form(value)
        elif isinstance(value, Derivation):
            found.update(_derived(name, value))
        elif isinstance(value, Catalog):
            found |= results_in(value)
    return found


def _weakest(parts: Sequence[tuple[str, Finding]]) -> Finding:
    if not parts:
        return judge(Premise("a definition, or what its premises give at once"))
    label, worst = min(parts, key=lambda part: _WEAKEST_FIRST.index(part[1].verdict))
    if worst.verdict != Verdict.PROVED:
        return replace(worst, message=f"{label}: {worst.message}")
    methods = ", ".join(dict.fromkeys(method for _, part in parts for method in part.method.split(", ")))
    return replace(worst, message=f"given its premises, by {methods}", method=methods)


def _shared_proofs(claims: Mapping[Hashable, Claim], seed: int, seconds: float) -> dict[Hashable, Finding]:
    """Proofs of the steps that results share, each from only the conditions that those results all have."""
    alike: dict[Basic, dict[Hashable, Statement]] = {}
    for key, claim in claims.items():
        if isinstance(step := claim.question, Statement):
            alike.setdefault((step.statement, step.where_defined), {})[key] = step
    groups = [group for group in alike.values() if len(group) > 1]

    def weakest(first: Statement, *others: Statement) -> tuple[str, Claim]:
        common = tuple(c for c in first.conditions if all(c in other.conditions for other in others))
        return "", Claim(replace(first, conditions=common))

    findings = check_all((weakest(*group.values()) for group in groups), seed=seed, seconds=seconds)
    proved = (pair for pair in zip(groups, findings, strict=True) if pair[1].verdict == Verdict.PROVED)
    return {key: finding for group, finding in proved for key in group}


def check_results(
    results: Mapping[str, Checkable], *, seed: int = 0, seconds: float = SECONDS
) -> Iterator[Finding]:
    """The verdict on each result: that of its weakest part. A step that results share is checked once."""
    parts = {name: list(rests_on()) for name, (_, rests_on) in results.items()}
    claims = {key: claim for name in parts for _, key, claim in parts[name]}
    found = _shared_proofs(claims, seed, seconds)
    rest = {key: (name, claim) for name in parts for _, key, claim in parts[name] if key not in found}
    findings = zip(rest, check_all(rest.values(), seed=seed, seconds=seconds), strict=True)
    for name, (result, _) in results.items():
        while any(key not in found for _, key, _ in parts[name]):
            found.update([next(findings)])
        worst = _weakest([(label, found[key]) for label, key, _ in parts[name]])
        yield replace(worst, name=name, title=result.title, file=None, line=None, end_line=None)
