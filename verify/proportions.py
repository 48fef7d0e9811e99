"""Claims with ∝: the ratio of the sides does not depend on the variables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sympy
from sympy import Basic, Eq, S

from workings.derivations.errors import Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Condition, Context
from workings.derivations.formulas.decimals import exact
from workings.derivations.formulas.real_numbers import in_numbers
from workings.derivations.formulas.terms import Link, built, over, substituted, times
from workings.derivations.printing import text
from workings.verify.claims import Question, Settings
from workings.verify.evidence import Counterexample, Evidence, Gap, Proof, Survey, judge
from workings.verify.slips.sorted_causes import natural_edits
from workings.verify.verdict import Cause, Witness
from workings.verify.witness.showing import witness_of
from workings.verify.witness.trying import Trying, compared

_FIRST_LOOK = 8


@dataclass
class Proportion(Question):
    """The variables are the arguments of the left side, up to a bar. Each gets a primed twin."""

    claimed: Any
    context: Context
    ask: Callable[..., Question]

    def __post_init__(self) -> None:
        self.left, self.right = self.claimed.args[:2]
        self.variables = list(_arguments(self.left))
        self.stated = bool(self.variables)
        if not self.stated:
            free = self.context.expanded(self.right).free_symbols
            self.variables = sorted((x for x in free if x.name not in _sizes(self.context)), key=str)
        joint = [sort for sort in self.context.sorts.values() if isinstance(sort, sorts.Joint)]
        tabled = {x for sort in joint for x in sort.variables}
        self.twins = {x: S.One if x in tabled else _primed(x) for x in self.variables}
        known, facts = dict(self.context.sorts), list(self.context.facts)
        known |= {_primed(x).name: known[x.name] for x in self.variables if x.name in known}
        for fact in self.context.conditions if not tabled else ():
            if not terms.leaves(fact.statement).isdisjoint(self.variables):
                facts.append(Condition(self._twin(fact.statement)))
        self.both = Context(known, tuple(facts))

    def _twin(self, formula: Basic) -> Any:
        formula = self.context.expanded(formula)
        if any(twin is S.One for twin in self.twins.values()):
            return terms.At.of(formula, self.twins)
        return substituted(formula, self.twins)

    def _crosswise(self, right: Basic) -> Basic:
        return built(Eq, times(self.left, self._twin(right)), times(self._twin(self.left), right))

    def examine(self, settings: Settings) -> Evidence:
        """Ratios make the plainer witness, and products also cover the zeros of a side."""
        if not self.variables:
            raise Unreadable("∝ needs a variable: write the left side as a function, such as p(x)")
        names = ", ".join(map(text, self.variables))
        ratio = over(self.left, self.right)
        for statement, what in (
            (built(Eq, ratio, self._twin(ratio)), "ratios"),
            (self._crosswise(self.right), "cross products"),
        ):
            trying = Trying(statement, self.both, settings.seed)
            if (case := trying.failure(_FIRST_LOOK)) and (self.stated or len(self.variables) == 1):
                remark = f"these are the {what} of the sides at two values of {names}"
                return Counterexample(
                    witness_of(statement, case), partial(trying.confirms, case), remark=remark
                )
        found = self.ask(self._crosswise(self.right), self.both, where_defined=True).examine(
            replace(settings, thorough=False)
        )
        if isinstance(found, Counterexample) and not self.stated and len(self.variables) > 1:
            return Gap(f"the ratio depends on some of {names}: say in which it is meant, as in p(x) ∝ …")
        if isinstance(found, Proof | Survey) and not self._has_values(trying):
            return Gap("a side is 0 at every point that was tried")
        return found

    def _has_values(self, trying: Trying) -> bool:
        product = built(sympy.Ne, times(self.left, self.right), S.Zero)
        tried = (compared(product, case) for case in trying.held)
        return any(found and found.holds for found in tried)

    def explain(self, witness: Witness, settings: Settings) -> Cause | None:
        """A small edit of the right side, or else the factor that was taken for a constant."""
        failure = Trying(self._crosswise(self.right), self.both, settings.seed).failure()
        edits = natural_edits(self.right, self.left, self.context, self.claimed)
        for words, right in (*((edit.description, edit.formula) for edit in edits), *self._lost_factor()):
            try:
                sides = failure and compared(self._crosswise(right), failure)
            except (Unreadable, TypeError, ValueError):
                continue
            edited = Link.of(self.left, "∝", right)
            if (
                sides
                and sides.holds
                and isinstance(found := replace(self, claimed=edited).examine(settings), Proof | Survey)
            ):
                return Cause(words, edited, judge(found).verdict)
        return None

    def _lost_factor(self) -> Iterator[tuple[str, Basic]]:
        if plain := in_numbers(over(self.left, self.right), self.context):
            ratio = sympy.powsimp(sympy.expand(exact(plain[0]), mul=False), combine="exp")
            variables = [x for x in ratio.free_symbols if terms.real(x.name) in self.variables]
            lost = terms.as_typed(sympy.separatevars(ratio).as_independent(*variables, as_Add=False)[1])
            yield f"the factor {text(lost)} is missing, and is no constant", times(lost, self.right)


def _primed(x: Any) -> Any:
    return terms.MatrixName(f"{x.name}′") if isinstance(x, terms.MatrixName) else terms.real(f"{x.name}′")


def _sizes(context: Context) -> set[str]:
    matrices = (sort for sort in context.sorts.values() if isinstance(sort, sorts.Matrix))
    return {x.name for sort in matrices for size in (sort.rows, sort.columns) for x in terms.leaves(size)}


def _arguments(side: Basic) -> Iterator[Basic]:
    """What the functions on a side are functions of. A bar or a semicolon sets off what is held fixed."""
    found: list[Basic] = []
    for part in terms.parts_of(side):
        if isinstance(part, terms.Call):
            count = len(part.separators.replace(";", "|").partition("|")[0]) + 1
            found += part.arguments[:count]
        elif isinstance(part, terms.Density):
            found.append(part.args[1])
    yield from dict.fromkeys(x for x in found if x.is_Symbol)
