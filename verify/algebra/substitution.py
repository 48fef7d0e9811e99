"""Substitution in formulas and facts, and the cases that the sign of an expression leaves."""

from collections.abc import Iterator
from typing import Any

from sympy import And, Basic, Expr, Or, Piecewise, PoleError, S, Symbol
from sympy.polys.polyerrors import BasePolynomialError

from workings.derivations.calculus.manipulations import line
from workings.derivations.errors import Unsolved
from workings.derivations.formulas.rebuilding import rebuilt
from workings.derivations.formulas.relations import above, at_least, at_most, below, equal, unequal
from workings.derivations.formulas.work import spend
from workings.verify.algebra.facts import Facts

Replacement = dict[Symbol, Expr]

# How SymPy refuses a formula that a substitution has left infinite or undefined. That only ends one attempt.
SYMPY_ERRORS = (TypeError, ValueError, NotImplementedError, ZeroDivisionError, BasePolynomialError, PoleError)


def solved(gap: Expr, facts: Facts) -> Replacement:
    """One symbol in terms of the others, where gap = 0. Empty if none can be had."""
    top = gap.as_numer_denom()[0]
    for symbol in sorted(
        top.free_symbols, key=lambda s: (bool(s.is_integer), len(s._assumptions_orig), s.name)
    ):
        if (linear := line(top, symbol)) and facts.shows(unequal(linear[0])):
            return {symbol: -linear[1] / linear[0]}
    return {}


def changed(facts: Facts, change: Replacement) -> Facts:
    """The facts after a substitution, with the symbol's sign kept as a condition."""
    conditions = [*facts.conditions, *(c for symbol in change for c in flags(symbol))]
    return facts.only(*(substituted(condition, change) for condition in conditions))


def flags(symbol: Symbol) -> list[Basic]:
    """The conditions that a symbol's flags stand for."""
    known = {
        "positive": above,
        "negative": below,
        "nonnegative": at_least,
        "nonpositive": at_most,
        "nonzero": unequal,
    }
    return [relation(symbol) for flag, relation in known.items() if getattr(symbol, f"is_{flag}")][:1]


def substituted(node: Any, change: Replacement) -> Basic:
    """The formula after a substitution that leaves bound variables alone, and relations undecided."""
    if not node.free_symbols & change.keys():
        return node
    spend(300)
    if node.is_Relational:
        sides = [substituted(side, change) for side in node.args]
        if any(side.has(S.NaN, S.ComplexInfinity) or side.is_extended_real is False for side in sides):
            raise Unsolved("a substitution left the domain")
        return node.func(*sides, evaluate=all(side.is_Rational for side in sides))
    if node.is_Symbol:
        return change[node]
    if hasattr(node, "bound_symbols") or node.is_Derivative or type(node).__name__ == "Limit":
        return node.subs(change, simultaneous=True)
    parts = [substituted(part, change) for part in node.args]
    return Piecewise(*parts, evaluate=False) if node.is_Piecewise else rebuilt(node, parts)


def sides(gap: Expr, facts: Facts) -> Iterator[tuple[Basic, Facts, Replacement]]:
    """The cases gap > 0, gap < 0 and gap = 0 that the facts do not rule out."""
    for relation, opposite in ((above, at_most), (below, at_least), (equal, unequal)):
        if not facts.shows(opposite(gap)):
            case = relation(gap)
            change = solved(gap, facts) if relation is equal else {}
            yield case, changed(facts, change) if change else facts.also(case), change


def decided(node: Any, facts: Facts) -> Basic:
    """The formula without the branches that the facts rule out."""
    if not node.has(Piecewise) or hasattr(node, "bound_symbols"):
        return node
    if not node.is_Piecewise:
        parts = [decided(part, facts) for part in node.args]
        return node.func(*parts, evaluate=False) if node.is_Relational else rebuilt(node, parts)
    branches = []
    for branch, case in node.args:
        if (truth := _truth(case, facts)) is not False:
            branches.append((decided(branch, facts), S.true if truth else case))
        if truth:
            break
    if not branches:
        return S.NaN
    return branches[0][0] if branches[0][1] is S.true else Piecewise(*branches, evaluate=False)


def _truth(case: Any, facts: Facts) -> bool | None:
    if isinstance(case, And | Or):
        decisive, truths = isinstance(case, Or), set()
        for part in case.args:
            truths.add(truth := _truth(part, facts))
            if truth is decisive:
                return decisive
        return None if None in truths else not decisive
    denial = case.negated if case.is_Relational else ~case
    if facts.evident(denial):
        return False
    return True if facts.shows(case) else False if facts.shows(denial) else None
