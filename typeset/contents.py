"""What there is to typeset of a target: its results once they are checked, its findings and its figures."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sympy import And, Basic, Eq, Expr, Symbol

from workings.derivations.catalog import Catalog
from workings.derivations.errors import InputError
from workings.derivations.formulas.assumptions import Assumptions, read_values
from workings.derivations.laws.law import Law
from workings.derivations.printing import text
from workings.derivations.printing.conditions import chains
from workings.derivations.results import Result
from workings.derivations.steps import Step
from workings.derivations.studies import STUDIES, not_found, selected
from workings.numeric.worker import beside, cores
from workings.typeset.facts import HOLDS, all_conditions, sides_of, symbols_in
from workings.typeset.figures import Figure
from workings.typeset.histograms import law_figure
from workings.typeset.prose import symbols_of
from workings.typeset.statements import step_formula
from workings.typeset.values import conditions_at, described, point_of, require_known, with_fixed
from workings.verify.arguments import explained
from workings.verify.checking import check_all
from workings.verify.claims import SECONDS
from workings.verify.result_claims import check_results, results_in
from workings.verify.targets import claims_in, run_file
from workings.verify.verdict import Finding, Verdict

if TYPE_CHECKING:
    from workings.verify.documents.review import Review


@dataclass(frozen=True)
class Entry:
    """A formula that may be shown as true, and the finding that allows it.

    One that comes from a claim keeps its author's form, and `provisos` are what its correction adds.
    """

    result: Result
    finding: Finding
    is_claim: bool = False
    provisos: tuple[Basic, ...] = ()
    as_written: bool = False

    def fixing(self, name: str, fixed: Mapping[str, Expr]) -> "Entry":
        """The entry with some symbols put in."""
        try:
            result = with_fixed(self.result, fixed)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if result is self.result:
            return self
        return replace(self, result=result, provisos=conditions_at(self.provisos, fixed), as_written=False)


@dataclass(frozen=True)
class Contents:
    """One target. `findings` are on its claims, and `checks` on its results."""

    name: str
    entries: dict[str, Entry] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    checks: list[Finding] = field(default_factory=list)
    figures: dict[str, Figure] = field(default_factory=dict)
    review: "Review | None" = None  # if it is a document
    fixed: Mapping[str, Expr] = field(default_factory=dict)  # what has been put into the entries

    @cached_property
    def former(self) -> dict[str, Entry]:
        """What a study exported under names that it has since given up, so that a thesis still compiles."""
        claims = {name: items[name] for name, items in selected("verify", "FORMER", self.name).items()}
        found = (
            (finding.name, _claim_entry(finding, lambda held: held)) for finding in check_all(claims.items())
        )
        return {name: entry.fixing(name, self.fixed) for name, entry in found if entry}

    @cached_property
    def symbols(self) -> set[Symbol]:
        """The symbols that its captions and errata may mention."""
        return {symbol for entry in self.entries.values() for symbol in symbols_of(entry.result)}

    def moments(self, name: str) -> dict[str, Entry]:
        """The entries that came with a derived law, and are shown with it: its mean and its variance."""
        is_law = isinstance(self.entries[name].result.formula, Law)
        names = (f"{name}.mean", f"{name}.variance") if is_law else ()
        return {other: self.entries[other] for other in names if other in self.entries}

    @property
    def sections(self) -> dict[str, Entry]:
        """The entries that stand on their own in a document."""
        folded = {other for name in self.entries for other in self.moments(name)}
        return {name: entry for name, entry in self.entries.items() if name not in folded}

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail a run."""
        return [finding for finding in (*self.checks, *self.findings) if not finding.ok]


def _proof(held: Finding, left: Basic | None, right: Basic) -> tuple[Step, ...]:
    """The steps that the checker took, and then each link of the claim itself."""
    groups = chains(right.args) if isinstance(right, And) else [[right]]
    links = [Eq(left, right, evaluate=False)] if left is not None else [link for g in groups for link in g]
    taken = {text(step_formula(step)) for step in held.steps}
    closing = (
        Step("Hence" if held.steps else "", link.lhs, link.rhs, relation=link.rel_op.replace("==", "="))
        for link in links
        if link.is_Relational and link.rel_op != "!=" and text(link) not in taken
    )
    return (*held.steps, *closing)


def _claim_entry(finding: Finding, argued: Callable[[Finding], Finding]) -> Entry | None:
    """The claim if it holds; its correction if that does; else nothing."""
    held = finding.correction if finding.verdict == Verdict.REFUTED else finding
    if held is None or not held.ok or held.verdict not in (*HOLDS, Verdict.ASSUMED):
        return None
    symbol, formula = sides_of(held) if held.table is None else (None, held.table)
    if formula is None:
        return None
    steps = _proof(argued(held), symbol, formula) if isinstance(formula, Basic) else ()
    assumptions = Assumptions({s.name: s for s in symbols_in(held)}, held.conditions)
    result = Result(held.title or finding.title, symbol, formula, steps, assumptions)
    provisos = tuple(
        condition for condition in all_conditions(held) if condition not in all_conditions(finding)
    )
    return Entry(result, replace(held, source=finding.source), True, provisos, as_written=True)


def _law_figures(entries: Mapping[str, Entry], seed: int) -> Iterator[tuple[str, Figure]]:
    for name, entry in entries.items():
        result, law = entry.result, entry.result.formula
        if isinstance(law, Law) and law.problem is not None:
            point = point_of(result, {})
            if set(map(str, law.problem.parameters)) <= set(map(str, result.values)):
                figure = law_figure(result.title or name, law, result.values, seed)
                at = f", at {described(point)}." if point else "."
                yield name, replace(figure, caption=figure.caption.rstrip(".") + at)


def _figures_in(names: Mapping[str, Any]) -> dict[str, Figure]:
    catalogs = [value for value in names.values() if isinstance(value, Catalog)]
    return {
        name: item for items in (names, *catalogs) for name, item in items.items() if isinstance(item, Figure)
    }


def _study_figure(name: str) -> Figure:
    return selected("typeset", "FIGURES", name)[name][name]


def _with_study_figures(target: str, checked: Callable[[], Contents]) -> Contents:
    """A study's figures rest on simulations, which run while its results are derived and checked."""
    names = {name: name for name in selected("typeset", "FIGURES", target)}
    contents, figures = beside(checked, _study_figure, names, cores() - 1)
    contents.figures.update(figures)
    return contents


def _contents(target: str, seed: int, seconds: float, documents: bool, tick: Callable[[], None]) -> Contents:
    path, name = Path(target), target
    results = results_in({n: items[n] for n, items in selected("derivations", "RESULTS", target).items()})
    claims: Mapping[str, Any] = selected("verify", "CLAIMS", target)
    figures: dict[str, Figure] = {}
    if results or claims or selected("typeset", "FIGURES", target):
        # Each claim is built while those before it are checked.
        found = check_all(((n, items[n]) for n, items in claims.items()), seed=seed, seconds=seconds)
    elif path.suffix.lower() == ".py" and path.is_file():
        names, name = run_file(path), path.stem
        results, claims, figures = results_in(names), claims_in(names), _figures_in(names)
        if not (results or claims or figures):
            raise InputError(f"{path} has no result, claim or figure at its top level")
        found = check_all(claims.items(), seed=seed, seconds=seconds)
    elif path.exists() and not documents:
        raise InputError(f"{path} holds nothing to export: name a study, or a .py file of results and claims")
    elif path.exists():
        from workings.verify.documents.check import review_documents

        review = review_documents([path], seed=seed, tick=tick)
        return Contents(path.resolve().name, findings=review.findings, review=review)
    else:
        raise not_found(
            target, "study, result, claim or file", ("derivations", "RESULTS"), ("verify", "CLAIMS")
        )

    # A study's derivations are its results, so its claims need no arguments.
    argued = partial(explained, seed=seed, seconds=seconds) if path.is_file() else lambda held: held
    contents = Contents(name)
    for finding in found:
        contents.findings.append(finding)
        tick()
    for finding in check_results(results, seed=seed, seconds=seconds):
        contents.checks.append(finding)
        if finding.ok:
            result = results[finding.name][0]
            contents.entries[finding.name] = Entry(result, finding, provisos=result.provided)
        tick()
    for finding in contents.findings:
        if (
            finding.name in claims
            and finding.name not in results
            and (entry := _claim_entry(finding, argued))
        ):
            contents.entries[finding.name] = entry
    contents.figures.update(_law_figures(contents.entries, seed), **figures)
    return contents


def gather(
    targets: Sequence[str | Path] = (),
    *,
    seed: int = 0,
    seconds: float = SECONDS,
    documents: bool = True,
    tick: Callable[[], None] = lambda: None,
) -> list[Contents]:
    """Check each target, or each study if there is none. `tick` is called after every verdict."""
    return [
        _with_study_figures(target, partial(_contents, target, seed, seconds, documents, tick))
        for target in dict.fromkeys(map(str, targets or STUDIES))
    ]


def fix_symbols(targets: Sequence[Contents], fixings: Iterable[str]) -> list[Contents]:
    """The targets with values such as "k=2" put into each formula that has the symbol."""
    if not (fixed := read_values(fixings)):
        return list(targets)
    require_known(fixed, (entry.result for contents in targets for entry in contents.entries.values()))
    return [
        replace(contents, entries={n: e.fixing(n, fixed) for n, e in contents.entries.items()}, fixed=fixed)
        for contents in targets
    ]
