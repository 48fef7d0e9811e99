"""A typed formula that speaks of real numbers alone, in SymPy's own symbols and assumptions."""

import sympy
from sympy import Basic, Symbol
from sympy.core.symbol import Str

from workings.derivations.formulas import sorts, terms
from workings.derivations.formulas.assumptions import Assumptions, assume
from workings.derivations.formulas.context import Context
from workings.derivations.formulas.shorthands import longhand


def in_numbers(statement: Basic, context: Context) -> tuple[Basic, Assumptions] | None:
    """The goal with its definitions put in, if it then speaks of real numbers alone."""
    formulas = [
        longhand(context.expanded(f)) for f in (statement, *(fact.statement for fact in context.conditions))
    ]
    used = {symbol.name for formula in formulas for symbol in terms.leaves(formula)}
    known = {name: sort for name, sort in context.sorts.items() if name in used}
    if any(map(terms.is_typed, formulas)) or not all(
        isinstance(s, sorts.Scalar) and not s.complex for s in known.values()
    ):
        return None
    series = (
        part for f in formulas for part in terms.parts_of(f) if isinstance(part, sympy.Sum | sympy.Product)
    )
    whole = {
        symbol.name
        for part in series
        for symbol in terms.leaves(part.args[1])
        if terms.real(symbol.name) in terms.bound_by(part)
    }
    whole |= {name for name, sort in known.items() if isinstance(sort, sorts.Scalar) and sort.whole}
    change = {terms.real(name): Symbol(name, integer=True) for name in whole}
    change |= {Str(side): Symbol(side) for side in ("+", "-", "+-")}  # of a limit
    statement, *conditions = (terms.mapped(formula, change.get) for formula in formulas)
    declared = Assumptions(
        {symbol.name: symbol for symbol in change.values() if symbol in statement.free_symbols}
    )
    assumptions = assume(declared, *conditions)
    # SymPy's own constructors would make a derivative of order 1 + 1 of a second derivative.
    flagged = {s: assumptions.symbols.get(s.name, s) for s in statement.free_symbols}
    return terms.mapped(statement, flagged.get), assumptions
