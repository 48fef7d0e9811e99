"""Why a claim with sorts fails: an edit of its result, a missing hypothesis, or any other edit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any

import sympy
from sympy import Basic, Expr, S

from workings.derivations.errors import InputError, Unreadable
from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.context import Context, Definition
from workings.derivations.formulas.sorts import Property
from workings.derivations.formulas.terms import Entry, MatrixName, parts_of, with_args
from workings.derivations.matrices.shapes import Shapes
from workings.derivations.printing import text
from workings.verify.slips import changes
from workings.verify.slips.edits import Change, Edit, Rule, Slip, Spot, edits
from workings.verify.verdict import Cause, Verdict
from workings.verify.witness.specimens import Specimen
from workings.verify.witness.trying import Example, Trying, compared

Judge = Callable[[Basic, Context], Verdict | None]  # the verdict on a goal, if it holds

_MOST_EDITS, _MOST_COSTLY_EDITS = 400, 60
_MARKS = {
    terms.Transpose: "a transpose",
    terms.Adjoint: "an adjoint",
    terms.Inverse: "an inverse",
    sympy.conjugate: "a conjugate",
}
_HYPOTHESES = (
    Property.SYMMETRIC,
    Property.HERMITIAN,
    Property.DEFINITE,
    Property.ORTHOGONAL,
    Property.DIAGONAL,
)


def _is_matrix(part: Any) -> bool:
    return isinstance(part, Expr) and not terms.kinds(part).isdisjoint((MatrixName, terms.Block))


def marks(place: Spot) -> Iterator[Change]:
    """A transpose, an inverse or a conjugate that is lost, or one too many."""
    part = place.part
    if name := _MARKS.get(type(part)):
        yield Change(Slip.ORDER, f"{name} is one too many", part.args[0])
    if isinstance(part, terms.Transpose):
        yield Change(Slip.OTHER, "a conjugate is missing", terms.Adjoint(*part.args))
    if isinstance(part, MatrixName | terms.Inverse | terms.Block) or (part.is_Add and _is_matrix(part)):
        yield from (
            Change(Slip.ORDER, f"{name} is missing", terms.built(kind, part)) for kind, name in _MARKS.items()
        )
    elif part.is_Symbol or isinstance(part, Entry | terms.Call):
        yield Change(Slip.OTHER, "a conjugate is missing", terms.built(sympy.conjugate, part))


def orders(place: Spot) -> Iterator[Change]:
    """Factors or indices in the wrong order."""
    part = place.part
    yield from changes.swapped_indices(place)
    if part.is_Mul or isinstance(part, terms.Kronecker | terms.Cross):
        places = [i for i, factor in enumerate(part.args) if _is_matrix(factor)]
        for i, j in dict.fromkeys([*pairwise(places), *zip(places, places[2:], strict=False)]):
            factors = list(part.args)
            factors[i], factors[j] = factors[j], factors[i]
            yield Change(Slip.ORDER, "the factors are swapped", with_args(part, factors))


_RULES = (
    marks,
    orders,
    *chain.from_iterable(changes.SLIPS_OF_THE_PEN),
    changes.swapped_terms,
    changes.lost_factors,
)


def natural_edits(
    formula: Basic, unlike: Basic, context: Context, around: Basic, rules: Sequence[Rule] = _RULES
) -> Iterator[Edit]:
    """The likeliest edits of a formula, with letters from it and from what is `around` it."""
    whole = terms.built(sympy.Tuple, around, formula)
    parts = parts_of(whole)
    heads = {part.args[0] for part in parts if isinstance(part, Entry | terms.Call)}
    letters = [p for p in parts if (p.is_Symbol or p.is_Integer or isinstance(p, Entry)) and p not in heads]
    costly = sympy.Integral in terms.kinds(context.expanded(whole))
    found = (edit for edit in edits(formula, letters[:14], rules, unlike) if _is_natural(edit, context))
    return islice(found, _MOST_COSTLY_EDITS if costly else _MOST_EDITS)


def _is_natural(edit: Edit, context: Context) -> bool:
    """No hand writes a number for a matrix, or takes the imaginary unit for a letter."""
    if edit.slip is Slip.LETTER and _is_matrix(edit.old) != _is_matrix(edit.new):
        return False
    return context.expanded(edit.old) is not S.ImaginaryUnit or edit.slip in (Slip.SIGN, Slip.EXTRA_FACTOR)


class Inquiry:
    """Edits are sieved at the witness, and the first that passes a full check is the cause."""

    def __init__(
        self, trying: Trying, failure: Example, judge: Judge, order: tuple[int, ...] = (1, 0)
    ) -> None:
        self.statement, self.context, self.failure = trying.statement, trying.context, failure
        self.judge, self.order = judge, order

    def cause(self) -> Cause | None:
        """The result is edited before the problem is."""
        result, *problem = self.order
        causes = chain(
            self._of_side(result, _RULES),
            *(self._of_side(side, _RULES[:2]) for side in problem),
            self._hypotheses(),
            self._of_definitions(),
            *(self._of_side(side, _RULES[2:]) for side in problem),
        )
        return next(causes, None)

    def _of_side(self, side: int, rules: Sequence[Rule]) -> Iterator[Cause]:
        sides = list(self.statement.args)
        for edit in natural_edits(sides[side], sides[1 - side], self.context, self.statement, rules):
            edited = with_args(self.statement, [*sides[:side], edit.formula, *sides[side + 1 :]])
            if edited.args[0] == edited.args[1] or not self._passes(edited, self.failure):
                continue
            if verdict := self._verdict(edited, self.context):
                yield Cause(edit.description, edited, verdict[0])

    def _of_definitions(self) -> Iterator[Cause]:
        specimen = self.failure.specimen
        for fact in (fact for fact in self.context.facts if isinstance(fact, Definition) and fact.value.args):
            for edit in natural_edits(fact.value, S.One, self.context, self.statement):
                first = replace(fact, value=edit.formula)
                trial = Specimen(
                    replace(specimen.context, facts=(first, *specimen.context.facts)), specimen.variant
                )
                context = replace(self.context, facts=(first, *self.context.facts))
                if self._passes(self.statement, self.failure._replace(specimen=trial)) and (
                    verdict := self._verdict(self.statement, context)
                ):
                    yield Cause(
                        f"in the definition of {text(fact.name)}, {edit.description}", None, verdict[0]
                    )

    def _hypotheses(self) -> Iterator[Cause]:
        used = {symbol.name for symbol in terms.leaves(self.context.expanded(self.statement))}
        for name, sort in self.context.sorts.items():
            for words, narrower in _narrower(sort) if name in used else ():
                context = replace(self.context, sorts={**self.context.sorts, name: narrower})
                if verdict := self._verdict(self.statement, context):
                    yield Cause(
                        f"an assumption is missing: it holds if {text(terms.real(name))} is {words}",
                        None,
                        verdict[0],
                    )

    def _passes(self, statement: Basic, case: Example) -> bool:
        try:
            found = compared(statement, case)
        except (Unreadable, TypeError, ValueError):  # an edit may leave shapes that do not fit
            return False
        return bool(found and found.holds)

    def _verdict(self, statement: Basic, context: Context) -> list[Verdict]:
        try:
            Shapes(dict(context.sorts), []).of(statement)
        except InputError:
            return []
        verdict = self.judge(statement, context)
        return [] if verdict is None else [verdict]


def _narrower(sort: sorts.Sort) -> Iterator[tuple[str, sorts.Sort]]:
    if isinstance(sort, sorts.Matrix) and sort.rows == sort.columns and not sort.properties:
        wanted = (
            p for p in _HYPOTHESES if p is not (Property.SYMMETRIC if sort.complex else Property.HERMITIAN)
        )
        yield from ((str(quality), replace(sort, properties=frozenset({quality}))) for quality in wanted)
    if isinstance(sort, sorts.Matrix | sorts.Scalar) and sort.complex:
        yield "real", replace(sort, complex=False)
