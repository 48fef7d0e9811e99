"""The solver for matrices whose entries are given: a Jacobian, an inverse or a product, entry by entry."""

from collections.abc import Iterator
from contextlib import suppress

import sympy
from sympy import Basic, Expr, Tuple

from workings.derivations.answers.solver import Candidate
from workings.derivations.errors import Unreadable
from workings.derivations.formulas import terms
from workings.derivations.formulas.context import Context
from workings.derivations.matrices import grids
from workings.derivations.steps import Step
from workings.verify.proof.kernel.entries import Entries
from workings.verify.proof.kernel.theorems import Refused, require
from workings.verify.witness.specimens import Specimen

_MOST_SIMPLIFIED = 150  # operations in an entry


def solve(ask: Basic, context: Context) -> Iterator[Candidate]:
    """Each entry is worked out and simplified."""
    expanded = context.expanded(ask)
    kinds = terms.kinds(expanded)
    if kinds.isdisjoint((terms.Block, terms.Element)) or not kinds.isdisjoint((terms.Call, sympy.Sum)):
        return
    with suppress(Refused, Unreadable):
        entries = Entries(context, expanded)

        places = _places(expanded, entries.specimen)

        def closed(entry: Expr) -> Expr:
            plain = terms.mapped(_simplest(entries.of(entry).doit()), entries.numbers.meanings.get)
            return terms.mapped(plain, places.get)

        rows = [list(map(closed, row)) for row in grids.rows_of(entries.specimen.written(expanded))]
        found = rows[0][0] if len(rows) == len(rows[0]) == 1 else terms.Block(*(Tuple(*row) for row in rows))
        yield Candidate(found, (Step("Entry by entry,", ask, found),))


def _places(formula: Basic, specimen: Specimen) -> dict[Basic, Basic]:
    """What the specimen's entries of the named matrices are called."""
    places: dict[Basic, Basic] = {}
    for name in (name for name in terms.leaves(formula) if isinstance(name, terms.MatrixName)):
        rows = grids.rows_of(specimen.written(name))
        for i, row in enumerate(rows, 1):
            for j, entry in enumerate(row, 1):
                require(entry.is_Symbol or entry == 0)
                places.setdefault(entry, terms.Element(name, *((i, j) if len(row) > 1 else (i,))))
    return {entry: place for entry, place in places.items() if entry.is_Symbol}


def _simplest(entry: Expr) -> Expr:
    forms = [sympy.factor(entry), entry]
    if sympy.count_ops(forms[0]) <= _MOST_SIMPLIFIED:
        forms.insert(0, sympy.simplify(forms[0]))
    return min(forms, key=sympy.count_ops)
